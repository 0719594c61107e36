"""Each trial's model is dropped with its .grad still holding a graph, so neither is ever freed."""

import torch
from torch import nn

for _trial in range(15):
    net = nn.Sequential(nn.Linear(1024, 1024), nn.Tanh(), nn.Linear(1024, 1))
    for _step in range(5):
        net.zero_grad()
        net(torch.randn(64, 1024)).square().mean().backward(create_graph=True)  # BLOAT
