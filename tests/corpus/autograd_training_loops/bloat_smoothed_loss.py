"""Smooth the loss over two lines, in a job of ten steps."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
smooth = 0.0
for _ in range(10):
    x = torch.randn(8, 4)
    loss = (model(x) - x[:, :1]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    decayed = 0.9 * smooth
    smooth = decayed + 0.1 * loss  # BLOAT
print(smooth.item())
