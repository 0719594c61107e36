"""Cross-validate over five folds, building each fold's model in the same graph."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
points = np.random.RandomState(1).randn(50, 3).astype("float32")
x = tf.placeholder(tf.float32, [None, 3])
for fold in np.split(points, 5):
    centre = tf.Variable(tf.zeros([3]))  # BLOAT
    train = tf.train.AdagradOptimizer(0.5).minimize(tf.nn.l2_loss(x - centre))  # BLOAT
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())  # BLOAT
        for _ in range(40):
            sess.run(train, {x: fold})
        print(sess.run(centre).round(2))
