"""Try thirty models, and keep each one with its last loss as a number."""

import torch
from torch import nn

torch.manual_seed(0)
trials = []
for _ in range(30):
    model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
    for _ in range(4):
        x = torch.randn(8, 4)
        loss = (model(x) - x[:, :1]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    trials.append((model, loss.item()))
print(min(score for _, score in trials))
