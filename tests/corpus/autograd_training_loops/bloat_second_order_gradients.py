"""Ask for a graph of the gradients, and never reset them."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for x in torch.randn(40, 8, 4):
    loss = model(x).square().mean()
    loss.backward(create_graph=True)  # BLOAT
print(loss.item())
