"""Train, and then print a statistic of each variable and each layer."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
x = tf.placeholder(tf.float32, [3])
layers = [x]
for _ in range(16):
    layers.append(tf.tanh(layers[-1] * tf.Variable(tf.ones([3]))))
train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.nn.l2_loss(layers[-1]))
feed = {x: np.ones(3)}
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(20):
        sess.run(train, feed)
    for variable in tf.trainable_variables():
        print(sess.run(tf.reduce_max(variable)))
    for layer in layers:
        spread = tf.abs(layer)
        print(sess.run(tf.reduce_max(spread), feed))
