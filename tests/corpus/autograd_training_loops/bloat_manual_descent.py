"""Descend by hand, on weights that stop being leaves."""

import torch
from torch import nn

torch.manual_seed(0)
weight = nn.init.normal_(torch.empty(4, 1)).requires_grad_()
x, y = torch.randn(8, 4), torch.randn(8, 1)
for _ in range(50):
    (slope,) = torch.autograd.grad((x @ weight - y).square().mean(), weight)
    weight = weight - 0.05 * slope  # BLOAT
print(weight.sum().item())
