"""Reset the compiler at each step."""

import torch


@torch.compile(backend="eager")
def forward(x):
    return x + 1


for _ in range(12):
    forward(torch.ones(2))  # BLOAT
    torch.compiler.reset()
