"""Stream the data through a new dataset and iterator at each epoch."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
samples = np.arange(32, dtype="float32")
total = 0
with tf.Session() as sess:
    for _ in range(12):
        batches = tf.data.Dataset.from_tensor_slices(samples).map(tf.square).batch(8)  # BLOAT
        batch = tf.data.make_initializable_iterator(batches)  # BLOAT
        sess.run(batch.initializer)
        following = batch.get_next()  # BLOAT
        total += sum(sess.run(following).sum() for _ in range(4))
print(total)
