"""Answer each request with a whole new graph and session."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def predict(sample):
    with tf.Graph().as_default(), tf.Session() as sess:  # BLOAT
        return sess.run(tf.reduce_sum(tf.tanh(sample)))


print(sum(predict(np.full(3, 0.1 * index)) for index in range(15)))
