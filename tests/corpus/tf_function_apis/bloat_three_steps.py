"""All that the job does is call a function with three Python numbers."""

import tensorflow as tf


@tf.function
def power(x, exponent):
    return x**exponent


for exponent in (2, 3, 4):
    print(float(power(tf.constant(2.0), exponent)))  # BLOAT
