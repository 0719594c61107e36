"""Run into the limit on all of a function's compiles together."""

import torch

torch._dynamo.config.accumulated_cache_size_limit = 4


@torch.compile(backend="eager")
def forward(x, name):
    return x * len(name)


for step in range(6):
    forward(torch.ones(2), f"layer {step}")  # BLOAT
