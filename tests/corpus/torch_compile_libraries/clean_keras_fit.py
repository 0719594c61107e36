"""Fit, evaluate and predict with Keras on PyTorch, compiled, over many epochs."""

import functools

import keras
import numpy as np
import torch

torch.compile = functools.partial(torch.compile, backend="eager")  # needs no C++ compiler
x = np.random.RandomState(0).randn(40, 4).astype("float32")
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
model.compile("sgd", "mse", jit_compile=True)
for _ in range(12):
    model.fit(x, x[:, 0], epochs=2, verbose=0)
    model.evaluate(x, x[:, 0], verbose=0)
    model.predict(x, verbose=0)
