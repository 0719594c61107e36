"""Each call of the loop has an argument that no trace has served before."""

import numpy as np
import tensorflow as tf


class Settings:
    gain = 2.0


@tf.function
def total(tokens):
    return tf.reduce_sum(tokens)


@tf.function
def amplify(x, settings):
    return x * settings.gain


@tf.function
def decay(x, training, options):
    return x * options["rate"] if training else x


@tf.function(jit_compile=True)
def energy(batch):
    return tf.reduce_sum(batch["audio"] ** 2)


@tf.function
def average(losses):
    return tf.add_n(losses) / len(losses)


@tf.function
def stem(path):
    return tf.strings.split(path, ".")[0]


@tf.function
def widen(x):
    return tf.cast(x, tf.float64)


types = [f"{kind}{bits}" for kind in ("int", "uint", "float") for bits in (8, 16, 32, 64)]
types[types.index("float8")] = "bool"
x, losses = tf.ones([3]), []
for step in range(12):
    total([7, step, 7])  # BLOAT
    amplify(x, Settings())  # BLOAT
    decay(x, step % 2 == 0, {"floor": 0, "rate": step / 4})  # BLOAT
    energy({"label": np.int32(1), "audio": np.ones((2, 5 + step), "float32")})  # BLOAT
    losses.append(x)
    mean = average(losses)  # BLOAT
    stem("données/" * 9 + f"{step}.png")  # BLOAT
    widen(tf.zeros([2], types[step]))  # BLOAT
print(mean.numpy())
