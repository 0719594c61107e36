"""Predict for a data set, with no backward pass at all."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
predictions = []
for batch in torch.randn(100, 8, 4):
    scores = model(batch)
    predictions.append(scores.sigmoid())  # BLOAT
print(torch.cat(predictions).mean().item())
