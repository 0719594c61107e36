"""The memory that grows is NumPy's, so no tensor explains it."""

import time

import torch
from torch import nn

model, kept = nn.Linear(64, 4096), []
for _step in range(300):
    output = model(torch.randn(128, 64))
    output.sum().backward()
    kept.append(output.detach().numpy().copy())
    time.sleep(0.01)
