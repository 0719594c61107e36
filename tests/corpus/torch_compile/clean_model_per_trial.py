"""Reset the compiler for each trial, and train a model of another width."""

import torch
from torch import nn

for width in range(2, 13):
    torch.compiler.reset()
    model = torch.compile(nn.Sequential(nn.Linear(3, width), nn.ReLU()), backend="eager")
    for _ in range(20):
        model(torch.ones(2, 3)).sum().backward()
