"""A gradient penalty reads the input's .grad after backward(create_graph=True): a cycle in C++."""

import torch
from torch import nn

critic = nn.Sequential(nn.Linear(128, 128), nn.Tanh(), nn.Linear(128, 1))
for _step in range(200):
    x = torch.randn(256, 128, requires_grad=True)
    critic(x).sum().backward(create_graph=True)  # BLOAT
    slope = x.grad
    critic.zero_grad()
    (slope.norm(dim=1) - 1).square().mean().backward()
