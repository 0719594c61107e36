"""Cross-validate, with a new model and a short evaluation for each fold."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
x = np.random.rand(24, 4).astype("float32")
y = x.sum(1, keepdims=True)

models = []
for fold in np.split(np.arange(20), 10):
    model = keras.Sequential([keras.Input([4]), keras.layers.Dense(1)])
    model.compile(optimizer="sgd", loss="mse")
    model.fit(np.delete(x, fold, 0), np.delete(y, fold, 0), batch_size=2, verbose=0)
    models.append((model, model.evaluate(x[fold], y[fold], verbose=0)))
print(round(min(loss for _, loss in models), 2))
