"""Build each query on the main thread, and have a worker run it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
table = tf.constant(np.arange(20.0))
with tf.Session() as sess, ThreadPoolExecutor(1) as worker:
    sess.run(table)
    for index in range(20):
        value = worker.submit(sess.run, table[index]).result()  # BLOAT
print(value)
