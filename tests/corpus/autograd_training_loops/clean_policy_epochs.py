"""Collect a rollout with no graph, and learn from it for several epochs of small batches."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for _ in range(3):
    with torch.no_grad():
        states = torch.randn(64, 4)
        before = torch.stack([model(state) for state in states])
    for _ in range(4):
        for rows in torch.randperm(64).split(8):
            ratio = (model(states[rows]) - before[rows]).exp()
            loss = -torch.min(ratio, ratio.clamp(0.8, 1.2)).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
print(loss.item())
