"""Keep an epoch's generator losses, each built on a forward from before the critic's pass."""

import torch
from torch import nn

torch.manual_seed(0)
generator, critic = nn.Linear(4, 4), nn.Linear(4, 1)
for _ in range(4):
    losses = []
    for noise in torch.randn(30, 8, 4):
        fake = generator(noise)
        critic(fake.detach()).mean().backward()
        loss = -critic(fake).mean()
        loss.backward()
        losses.append(loss)  # BLOAT
print(losses[-1].item())
