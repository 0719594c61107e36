"""Keep the name of the phase on a module that was compiled in place."""

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 1)
        self.phase = "start"

    def forward(self, x):
        return self.linear(x) * len(self.phase)


model = Net()
model.compile(backend="eager")
for epoch in range(12):
    model.phase = f"epoch {epoch}"
    model(torch.ones(2, 3)).sum().backward()  # BLOAT
