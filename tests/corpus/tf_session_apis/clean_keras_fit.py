"""Fit, evaluate, predict and reload weights with Keras in graph mode, which runs callables."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
try:
    import tf_keras as keras
except ImportError:
    keras = tf.keras

points = np.random.RandomState(0).randn(64, 4)
labels = points.sum(axis=1)
model = keras.Sequential([keras.layers.Dense(8, input_shape=(4,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
for _ in range(12):
    model.fit(points, labels, batch_size=16, validation_split=0.25, verbose=0)
    model.evaluate(points, labels, verbose=0)
    model.set_weights(model.get_weights())
    keras.backend.set_value(model.optimizer.lr, 0.01)
print(model.predict(points).shape)
