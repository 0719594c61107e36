"""Decay a Keras optimizer's rate from a callback, with a new op at each batch."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
try:
    import tf_keras as keras
except ImportError:
    keras = tf.keras


class Decay(keras.callbacks.Callback):
    def on_batch_end(self, batch, logs=None):
        rate = self.model.optimizer.lr
        keras.backend.get_value(rate.assign(rate * 0.99))  # BLOAT


points = np.random.RandomState(0).randn(64, 4)
model = keras.Sequential([keras.layers.Dense(1, input_shape=(4,))])
model.compile("sgd", "mse")
model.fit(points, points[:, 0], batch_size=8, epochs=3, callbacks=[Decay()], verbose=0)
print("done")
