"""Keep a moving average of the weights."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
average = {name: weight.clone() for name, weight in model.named_parameters()}
for _ in range(40):
    x = torch.randn(8, 4)
    loss = (model(x) - x[:, :1]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    for name, weight in model.named_parameters():
        average[name] = 0.99 * average[name] + 0.01 * weight  # BLOAT
print(loss.item())
