"""A function that makes its variables on the first call, and one whose trace keeps failing."""

import tensorflow as tf


class Counter:
    total = None

    @tf.function
    def add(self, x):
        if self.total is None:
            self.total = tf.Variable(tf.zeros_like(x))
        for _ in tf.range(3):
            self.total.assign_add(x)


@tf.function
def checked(x):
    tf.cond(x > 0, lambda: x, lambda: -x)
    raise ValueError("not supported")


counter = Counter()
for _ in range(12):
    counter.add(tf.constant(1.0))
    try:
        checked(tf.constant(1.0))
    except ValueError:
        continue
print(float(counter.total))
