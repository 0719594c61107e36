"""Return each epoch's sum, which a variable then holds all through the next."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)


def train_epoch():
    total = 0
    for x in torch.randn(30, 8, 4):
        loss = model(x).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss  # BLOAT
    return total / 30


for _ in range(6):
    epoch_loss = train_epoch()
    print(epoch_loss.item())
