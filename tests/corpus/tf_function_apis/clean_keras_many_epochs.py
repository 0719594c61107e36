"""Fit for many epochs and in many calls, with a custom step, callbacks, saving and prediction."""

import tempfile

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
x = np.random.rand(24, 4).astype("float32")
y = x.sum(1, keepdims=True)


class Regressor(keras.Sequential):
    def train_step(self, data):
        with tf.GradientTape() as tape:
            loss = self.compute_loss(y=data[1], y_pred=self(data[0], training=True))
        self.optimizer.apply(tape.gradient(loss, self.trainable_weights), self.trainable_weights)
        return {"loss": loss}


class Preview(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        self.model.predict(x[: 1 + epoch], verbose=0)


model = Regressor([keras.Input([4]), keras.layers.Dense(1)])
model.compile(optimizer="adam", loss="mse")
with tempfile.TemporaryDirectory() as folder:
    callbacks = [
        Preview(),
        keras.callbacks.LearningRateScheduler(lambda epoch: 0.1 / (1 + epoch)),
        keras.callbacks.ModelCheckpoint(folder + "/best.weights.h5", save_weights_only=True),
    ]
    model.fit(x, y, 10, epochs=24, validation_split=0.25, callbacks=callbacks, verbose=0)
for _ in range(12):
    model.fit(
        tf.data.Dataset.from_tensor_slices((x, y)).map(lambda a, b: (a, b)).batch(8), verbose=0
    )
    loss = model.evaluate(x, y, verbose=0)
    model(x)
print(round(loss, 2))
