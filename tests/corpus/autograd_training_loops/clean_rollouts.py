"""Learn a policy from ever longer episodes, and stop in the middle of one."""

import torch
from torch import nn

torch.manual_seed(0)
policy = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 2))
optimizer = torch.optim.Adam(policy.parameters(), lr=0.01)
chosen, entropies, length = [], [], 30
for _ in range(700):
    choice = torch.distributions.Categorical(logits=policy(torch.randn(4)))
    chosen.append(choice.log_prob(choice.sample()))
    entropies.append(choice.entropy())
    if len(chosen) == length:
        loss = -(torch.stack(chosen) * torch.randn(length)).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        chosen, entropies, length = [], [], length + 40
print(loss.item())
