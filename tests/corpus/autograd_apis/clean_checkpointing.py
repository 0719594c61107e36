"""Recompute activations in backward, in both ways."""

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
for step in range(40):
    x = torch.randn(2, 4, requires_grad=True)
    for _ in range(3):
        x = x + checkpoint(model, x, use_reentrant=step % 2 == 0)
    loss = x.square().mean()
    loss.backward()
print([weight.grad.tolist() for weight in model.parameters()])
