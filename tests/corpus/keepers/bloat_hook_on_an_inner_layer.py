"""A hook keeps an inner layer's output. The model's own output is not kept, and must not be
detached."""

import torch
from torch import nn


class Statistics:
    def __init__(self, layer):
        self.seen = []
        layer.register_forward_hook(self.record)

    def record(self, module, inputs, output):
        self.seen.append(output)  # BLOAT


model = nn.Sequential(nn.Linear(32, 4096), nn.Tanh(), nn.Linear(4096, 1))
statistics = Statistics(model[0])
for _step in range(100):
    output = model(torch.randn(64, 32))
    output.square().mean().backward()
