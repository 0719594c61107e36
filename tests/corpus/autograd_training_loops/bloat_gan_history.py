"""Train a generator against a critic, and keep both losses for a plot."""

import torch
from torch import nn

torch.manual_seed(0)
generator = nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 2))
critic = nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 1))
forging, judging = (torch.optim.SGD(net.parameters(), lr=0.01) for net in (generator, critic))
history = []
for _ in range(60):
    fake = generator(torch.randn(8, 2))
    for _ in range(3):
        critic_loss = critic(fake.detach()).mean() - critic(torch.randn(8, 2) + 1).mean()
        judging.zero_grad()
        critic_loss.backward()
        judging.step()
    forger_loss = -critic(fake).mean()
    forging.zero_grad()
    forger_loss.backward()
    forging.step()
    history.append((critic_loss.item(), forger_loss))  # BLOAT
print(history[-1][0])
