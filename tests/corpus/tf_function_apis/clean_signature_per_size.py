"""Try a function once, then trace it ahead of time for each size that it will be served with."""

import tensorflow as tf


@tf.function
def pool(image):
    return tf.reduce_mean(image, axis=[0, 1])


print(pool(tf.ones([2, 2, 3])).numpy())
sizes = range(32, 416, 32)
signatures = {size: pool.get_concrete_function(tf.TensorSpec([size, size, 3])) for size in sizes}
print(len(signatures))
