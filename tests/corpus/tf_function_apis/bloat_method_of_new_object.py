"""Wrap each batch in a new object whose method is a tf.function."""

import tensorflow as tf


class Normaliser:
    def __init__(self, epsilon):
        self.epsilon = epsilon

    @tf.function
    def apply(self, x):
        return x / (tf.norm(x) + self.epsilon)


for row in tf.ones([12, 4]):
    normaliser = Normaliser(1e-6)
    unit = normaliser.apply(row)  # BLOAT
print(unit.numpy())
