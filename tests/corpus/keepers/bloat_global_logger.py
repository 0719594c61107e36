"""A logger files every value under its name. Only one of the series has graphs."""

import collections

import torch
from torch import nn

HISTORY = collections.defaultdict(list)


def log(**values):
    for name, value in values.items():
        HISTORY[name].append(value)  # BLOAT


model = nn.Linear(8, 1)
for step in range(200):
    loss = model(torch.randn(4, 8)).square().mean()
    loss.backward()
    log(step=step, loss=loss)  # CALLER
