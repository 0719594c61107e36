"""Pass the step as a Python int, which Dynamo makes dynamic the second time."""

import torch


@torch.compile(backend="eager")
def shift(x, step):
    return x + step


for step in range(40):
    shift(torch.ones(2), step)
