"""Arguments that change at every step, but in ways that one trace or a few can serve."""

import dataclasses

import numpy as np
import tensorflow as tf


@dataclasses.dataclass(frozen=True)
class Settings:
    gain: float


@tf.function
def scale(x, rate, settings, training):
    return x * rate * settings.gain if training else x


@tf.function(reduce_retracing=True)
def relaxed(tokens):
    return tf.reduce_sum(tokens)


@tf.function(input_signature=[tf.TensorSpec([None], tf.int32)])
def declared(tokens):
    return tf.reduce_sum(tokens)


x, settings, total = tf.ones([3]), Settings(2.0), 0
for step in range(1, 40):
    scale(x, np.float32(1 / step), settings, step % 5 > 0)
    total += int(relaxed(tf.range(step)) + declared(list(range(step))))
print(total)
