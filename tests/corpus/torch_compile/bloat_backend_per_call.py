"""Compile at each call, with a backend that is a new lambda."""

import torch


def forward(x):
    return x + 1


for _ in range(12):
    torch.compile(forward, backend=lambda graph, _: graph.forward)(torch.ones(2))  # BLOAT
