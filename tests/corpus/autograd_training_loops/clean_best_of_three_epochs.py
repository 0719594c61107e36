"""Keep the best validation loss of three epochs, with its graph."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
best = None
for epoch in range(3):
    for x in torch.randn(5, 8, 4):
        optimizer.zero_grad()
        model(x).square().mean().backward()
        optimizer.step()
    error = model(torch.ones(4)).square() + epoch
    if best is None or error < best:
        best = error
print(best.item())
