"""Keep each round's pipeline in a history. No function is ever called."""

import functools

import tensorflow as tf


def scale(x, factor):
    return x * factor


history = []
for number in range(12):
    rows = tf.data.Dataset.range(4).map(functools.partial(scale, factor=number))  # BLOAT
    history.append((rows, sum(int(row) for row in rows)))
print([total for _, total in history])
