"""Compile a function in which Dynamo finds nothing to put in a graph."""

import torch


@torch.compile(backend="eager")
def show(x):
    print(x)
    return x


for _ in range(3):
    show(torch.ones(2))
