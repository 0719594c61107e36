"""Take each task's gradient over one shared forward, as gradient surgery does."""

import torch
from torch import nn

torch.manual_seed(0)
trunk, heads = nn.Linear(4, 8), [nn.Linear(8, 1) for _ in range(16)]
for batch in torch.randn(8, 8, 4):
    features = trunk(batch).tanh()
    losses, gradients = [], []
    for head in heads:
        scores = head(features)
        losses.append(scores.square().mean())
        gradients += torch.autograd.grad(losses[-1], trunk.weight, retain_graph=True)
print(sum(losses).item(), sum(gradients).norm().item())
