"""Add noise to the data at every epoch, by mapping the last epoch's dataset."""

import tensorflow as tf

dataset = tf.data.Dataset.from_tensor_slices(tf.ones([8, 3])).batch(4)
weight = tf.Variable(0.0)


@tf.function
def step(batch):
    weight.assign_add(0.1 * (tf.reduce_mean(batch) - weight))


for _ in range(14):
    dataset = dataset.map(lambda x: x + 0.01)  # BLOAT
    for batch in dataset:
        step(batch)
print(round(float(weight), 3))
