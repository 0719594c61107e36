"""Collect a layer's outputs with a hook that is never removed."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
seen = []


def remember(module, inputs, output):
    seen.append(output.cpu().mean())  # BLOAT


model[1].register_forward_hook(remember)
for _ in range(30):
    x = torch.randn(8, 4)
    loss = (model(x) - x[:, :1]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(len(seen))
