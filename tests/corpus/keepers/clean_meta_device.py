"""Shapes are worked out on the meta device. The kept tensors have sizes, but no memory and no
graph."""

import torch

model, shapes = torch.nn.Linear(1000, 1000, device="meta"), []
with torch.no_grad():
    for _step in range(100):
        shapes.append(model(torch.ones(10000, 1000, device="meta")).tanh())
