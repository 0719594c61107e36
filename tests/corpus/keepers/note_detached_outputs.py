"""The advice to detach has been followed. No graph grows, and the memory still does."""

import torch
from torch import nn

model, kept = nn.Linear(64, 4096), []
for _step in range(120):
    output = model(torch.randn(128, 64))
    output.sum().backward()
    kept.append(output.detach())  # NOTE
