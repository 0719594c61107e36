"""Initialise seventy variables one at a time, to keep the peak of memory low, and then train."""

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
weights = [tf.Variable(1.0) for _ in range(70)]
train = tf.train.GradientDescentOptimizer(0.001).minimize(tf.square(tf.add_n(weights)))
with tf.Session() as sess:
    for weight in weights:
        sess.run(tf.variables_initializer([weight]))
    for _ in range(10):
        sess.run(train)
    print(sess.run(weights[0]))
