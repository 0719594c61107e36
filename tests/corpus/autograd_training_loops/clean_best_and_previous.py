"""Remember the previous loss and the five best, with their graphs."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
best, previous, gains = [], None, 0
for _ in range(300):
    x = torch.randn(8, 4)
    loss = (model(x) - x[:, :1]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    gains += previous is not None and bool(loss < previous)
    previous = loss
    best = sorted([*best, loss], key=torch.Tensor.item)[:5]
print(gains, best[0].item())
