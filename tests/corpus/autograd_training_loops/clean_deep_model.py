"""Run a hundred and fifty layers once, and keep what each one gave."""

import torch
from torch import nn

torch.manual_seed(0)
layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(150))
x, sizes = torch.randn(2, 4), []
for layer in layers:
    x = x + layer(x).tanh()
    sizes.append(x.norm())
print(sizes[-1].item())
