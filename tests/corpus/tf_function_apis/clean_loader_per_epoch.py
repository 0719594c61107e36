"""A new loader for each epoch. It is in a cycle, and the collector is off."""

import gc

import tensorflow as tf

gc.disable()


class Loader:
    def __init__(self, epoch):
        self.shift = epoch / 100
        self.on_reset = self.prepare
        self.dataset = tf.data.Dataset.from_tensor_slices(tf.ones([8, 3])).map(self.prepare)

    def prepare(self, row):
        return row + self.shift


weight = tf.Variable(0.0)


@tf.function
def step(batch):
    weight.assign_add(0.1 * (tf.reduce_mean(batch) - weight))


for epoch in range(17):
    for batch in Loader(epoch).dataset.batch(4):
        step(batch)
print(round(float(weight), 3))
