"""Take an eager Jacobian at every step, which TensorFlow traces anew each time."""

import tensorflow as tf

x = tf.Variable([1.0, 2.0])
for _ in range(11):
    with tf.GradientTape() as tape:
        residual = x * x - 2.0
    jacobian = tape.jacobian(residual, x)  # BLOAT
    x.assign_sub(tf.linalg.solve(jacobian, residual[:, None])[:, 0])
print(x.numpy().round(3))
