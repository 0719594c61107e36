"""Carry the state of an LSTM from batch to batch."""

import torch
from torch import nn

torch.manual_seed(0)
lstm, readout = nn.LSTM(2, 4), nn.Linear(4, 1)
state = None
for chunk in torch.randn(20, 5, 1, 2):
    outputs, state = lstm(chunk, state)  # BLOAT
    loss = readout(outputs).square().mean()
    loss.backward(retain_graph=True)
print(loss.item())
