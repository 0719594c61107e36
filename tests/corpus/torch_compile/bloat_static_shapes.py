"""Compile with dynamic=False, and feed sequences of every length."""

import torch


@torch.compile(backend="eager", dynamic=False)
def pool(tokens):
    return tokens.mean(dim=1)


for length in range(3, 15):
    print(pool(torch.ones(2, length)))  # BLOAT
