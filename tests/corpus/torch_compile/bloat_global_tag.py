"""Read a global that changes at each step."""

import torch


@torch.compile(backend="eager")
def forward(x):
    return x * len(tag)


for step in range(12):
    tag = f"run-{step}"
    forward(torch.ones(2))  # BLOAT
