"""Train on two replicas, whose functions are traced on threads of their own."""

import tensorflow as tf

(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
with strategy.scope():
    total = tf.Variable(0.0, aggregation=tf.VariableAggregation.SUM)


@tf.function
def mean(batch):
    return tf.reduce_mean(batch)


@tf.function
def step(batch):
    strategy.run(lambda part: total.assign_add(mean(part)), args=(batch,))


rows = tf.data.Dataset.from_tensor_slices(tf.ones([8, 3])).batch(4)
for _ in range(12):
    for batch in strategy.experimental_distribute_dataset(rows):
        step(batch)
        strategy.run(mean, args=(batch,))
print(float(total.numpy()))
