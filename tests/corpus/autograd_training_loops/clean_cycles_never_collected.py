"""Put each loss in a reference cycle, with the collector off."""

import gc

import torch
from torch import nn

torch.manual_seed(0)


class Record:
    def __init__(self, loss):
        self.loss = loss
        self.describe = self.text

    def text(self):
        return f"{self.loss.item():.3f}"


model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
gc.disable()
for _ in range(150):
    x = torch.randn(8, 4)
    loss = (model(x) - x[:, :1]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    record = Record(loss)
print(record.describe())
