"""One forward through many layers under autocast, with and without its cache."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(*[nn.Linear(4, 4) for _ in range(80)])
for is_cached in (True, False):
    with torch.autocast("cpu", cache_enabled=is_cached):
        print(model(torch.ones(2, 4)).sum().item())
