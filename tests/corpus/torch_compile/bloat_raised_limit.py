"""Silence the recompile warning by raising the limit."""

import torch

torch._dynamo.config.cache_size_limit = 1000


@torch.compile(backend="eager", dynamic=False)
def decay(x, step):
    return x * 0.9**step


for step in range(12):
    decay(torch.ones(2), step)  # BLOAT
