"""The loss is made in one function and kept in another."""

import torch
from torch import nn


class Meter:
    def __init__(self):
        self.values = []

    def update(self, value):
        self.values.append(value)  # BLOAT


def compute_loss(x):
    return model(x).square().mean()


model, meter = nn.Linear(8, 1), Meter()
for _step in range(200):
    loss = compute_loss(torch.randn(4, 8))
    loss.backward()
    meter.update(loss)  # CALLER
