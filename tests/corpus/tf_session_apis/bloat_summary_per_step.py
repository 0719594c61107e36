"""Log the loss through a new summary op now and then."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
weight = tf.Variable(3.0)
loss = tf.square(weight)
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
log = []
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(200):
        _, value = sess.run([train, loss])
        if step % 40 == 0:
            log.append(sess.run(tf.summary.scalar("loss", np.float32(value))))  # BLOAT
print(len(log))
