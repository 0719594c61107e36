"""With Keras 2, fit once in a healthy way, and then compile again before every batch."""

import numpy as np
import tf_keras as keras

keras.utils.set_random_seed(1)
x = np.random.rand(24, 4).astype("float32")
y = x.sum(1, keepdims=True)

model = keras.Sequential([keras.layers.Dense(1, input_shape=[4])])
model.compile("sgd", "mse")
model.fit(x, y, epochs=12, validation_split=0.25, verbose=0)
for _ in range(12):
    model.predict(x, verbose=0)
for number in range(20):
    model.compile(keras.optimizers.SGD(0.1 / (1 + number)), "mse")
    loss = model.train_on_batch(x, y)  # BLOAT
scalers = [keras.layers.Normalization() for _ in range(10)]
for scaler in scalers:
    scaler.adapt(x)
print(round(loss, 2))
