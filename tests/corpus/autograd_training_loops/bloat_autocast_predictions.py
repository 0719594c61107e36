"""Predict under autocast, where every batch uses the same copies of the parameters."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
predictions = []
with torch.autocast("cpu"):
    for batch in torch.randn(40, 8, 4):
        predictions.append(model(batch))  # BLOAT
print(torch.cat(predictions).float().mean().item())
