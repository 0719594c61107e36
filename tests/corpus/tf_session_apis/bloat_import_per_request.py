"""Serve a frozen graph, importing it for every request."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.Graph().as_default() as source:
    tf.multiply(tf.placeholder(tf.float32, [4], name="x"), np.arange(4, dtype="float32"), name="y")
frozen = source.as_graph_def()

with tf.Session() as sess:
    for request in range(12):
        x, y = tf.import_graph_def(frozen, return_elements=["x:0", "y:0"])  # BLOAT
        answer = sess.run(y, {x: np.full(4, request)})
print(answer)
