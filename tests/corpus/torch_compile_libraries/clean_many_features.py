"""Use each of many features of torch.compile twice, with arguments of two shapes."""

import numpy as np
import torch
from torch import nn


class Scale(nn.Module):
    def forward(self, x, *, options):
        return x * options["scale"]


@torch.compiler.disable
def uncompiled(x):
    return x + 1


@torch.compile(backend="eager")
def with_numpy(array):
    return np.tanh(array).sum()


@torch.compile(backend="aot_eager")
def with_helper(x):
    return uncompiled(x.sin()).cos()


scale, linear = torch.compile(Scale(), backend="eager"), nn.Linear(2, 2)
for size in 2, 3:
    x = torch.ones(size, 2)
    with_numpy(np.ones(size))
    with_helper(linear(x)).sum().backward()
    scale(x, options={"scale": 0.5 * size})
    scale(x.T, options={"scale": torch.ones(())})
    torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,))
    torch.export.export(linear, (x,), strict=True)
    with torch.compiler.set_stance("force_eager"):
        scale(x, options={"scale": 3})
