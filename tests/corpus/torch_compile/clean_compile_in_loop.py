"""Wrap a new closure of the same code at each step, which Dynamo's cache sees through."""

import torch


def step(x, scale):
    return torch.compile(lambda x: x * scale, backend="eager")(x)


for index in range(30):
    step(torch.ones(2), torch.tensor(float(index)))
