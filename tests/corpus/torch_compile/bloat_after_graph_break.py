"""Use a label only in the part of a function that follows a graph break."""

import torch


@torch.compile(backend="eager")
def forward(x, labels):
    x = x + 1
    print("halfway")
    return x * len(labels["name"])


for step in range(12):
    forward(torch.ones(2), {"name": "x" * step})  # BLOAT
