"""Route each batch to one of many experts. spectral_norm leaves each its last weight."""

import torch
from torch import nn

torch.manual_seed(0)
experts = [nn.utils.spectral_norm(nn.Linear(4, 1)) for _ in range(64)]
for batch in torch.randn(100, 8, 4):
    loss = experts[int(torch.randint(64, ()))](batch).square().mean()
    loss.backward()
print(loss.item())
