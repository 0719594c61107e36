"""Each step leaves a cycle that holds the middle one of an op's three results."""

import torch
from torch import nn


class Step:
    def __init__(self, keys):
        self.keys, self.report = keys, self.describe

    def describe(self):
        return self.keys.sum().item()


torch.manual_seed(0)
model = nn.Linear(4, 12)
for batch in torch.randn(400, 8, 4):
    queries, keys, values = model(batch).chunk(3, dim=1)
    (queries * keys * values).sum().backward()
    step = Step(keys)
print(step.report())
