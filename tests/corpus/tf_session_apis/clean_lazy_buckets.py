"""Unroll a recurrent cell for each sequence length when it first comes up."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
rng = np.random.RandomState(0)
gain = tf.Variable(0.5)
unrolled = {}


def for_length(length):
    if length not in unrolled:
        sequence, state = tf.placeholder(tf.float32, [length]), 0.0
        for item in tf.unstack(sequence):
            state = tf.tanh(gain * state + item)
        unrolled[length] = sequence, state
    return unrolled[length]


with tf.Session() as sess:
    sess.run(gain.initializer)
    for length in rng.randint(1, 17, 400):
        sequence, state = for_length(length)
        last = sess.run(state, {sequence: np.ones(length)})
print(last)
