"""Build a feature extractor around the same layers for every image."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
inputs = keras.Input([4])
hidden = keras.layers.Dense(3)(inputs)
for image in np.ones((11, 1, 4), "float32"):
    features = keras.Model(inputs, hidden).predict(image, verbose=0)  # BLOAT
print(features.round(2))
