"""Three meters share a class, and two of them are given graphs."""

import torch
from torch import nn


class Meter:
    total = 0

    def update(self, value):
        self.total += value  # BLOAT


left, right = nn.Linear(8, 1), nn.Linear(8, 1)
first, second, third = Meter(), Meter(), Meter()
for _step in range(100):
    one, other = left(torch.randn(4, 8)).mean(), right(torch.randn(4, 8)).mean()
    (one + other).backward()
    first.update(one)  # CALLER
    second.update(other)  # CALLER
    third.update(one.item())
