"""Sum a dataset eagerly at every epoch. TensorFlow adds each trace to the default graph."""

import tensorflow as tf

rows = tf.data.Dataset.range(5)
for epoch in range(12):
    total = rows.reduce(tf.constant(epoch, tf.int64), lambda total, row: total + row)  # BLOAT
print(int(total))
