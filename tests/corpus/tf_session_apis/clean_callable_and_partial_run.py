"""Run through a callable and through partial runs."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
x = tf.placeholder(tf.float32, [2])
doubled = 2 * x
total = tf.reduce_sum(doubled)
with tf.Session() as sess:
    call = sess.make_callable(total, [x])
    for value in range(10):
        handle = sess.partial_run_setup([doubled, total], [x])
        sess.partial_run(handle, doubled, {x: np.full(2, value)})
        print(sess.partial_run(handle, total), call(np.full(2, value)))
