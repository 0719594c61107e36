"""Sum the validation loss, with gradients left on."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for _ in range(2):
    for _ in range(10):
        x = torch.randn(8, 4)
        loss = (model(x) - x[:, :1]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    total = 0
    for batch in torch.randn(40, 8, 4):
        error = model(batch).abs().mean()
        total += error  # BLOAT
print(loss.item())
