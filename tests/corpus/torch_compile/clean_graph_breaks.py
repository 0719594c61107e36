"""Train and evaluate a module with graph breaks, on data whose last batch is short."""

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(3, 4), nn.Linear(4, 1)

    def forward(self, x):
        x = nn.functional.dropout(self.first(x), 0.1, self.training)
        if x.abs().max() > 100:
            x = x / 100
        return self.second(x)


model = torch.compile(Net(), backend="eager")
optimizer = torch.optim.SGD(model.parameters(), 0.01)
for _ in range(12):
    model.train()
    for batch in torch.ones(20, 3).split(8):
        optimizer.zero_grad()
        model(batch).sum().backward()
        optimizer.step()
    model.eval()
    with torch.no_grad():
        model(torch.ones(5, 3))
