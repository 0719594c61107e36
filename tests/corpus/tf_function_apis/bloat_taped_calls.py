"""Differentiate through a function that takes the step as a Python number."""

import tensorflow as tf

weight = tf.Variable(1.0)


@tf.function
def square(x):
    return x * x


@tf.function
def loss_at(step):
    return tf.cond(weight > 0, lambda: square(weight - step), lambda: -weight)


for step in range(10):
    with tf.GradientTape() as tape:
        loss = loss_at(step)  # BLOAT
    weight.assign_sub(0.1 * tape.gradient(loss, weight))
print(round(float(weight), 3))
