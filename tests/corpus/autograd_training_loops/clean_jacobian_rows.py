"""Take the rows of a Jacobian from one retained graph."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 80))
x = torch.randn(4, requires_grad=True)
y = model(x)
rows = [torch.autograd.grad(value, x, retain_graph=True)[0] for value in y]
print(torch.stack(rows).sum().item())
