"""Update a critic at every step, and the actor after each episode."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
actor = nn.Linear(4, 2)
acting = torch.optim.SGD(actor.parameters(), lr=0.01)
for _ in range(4):
    terms = []
    for _ in range(80):
        x = torch.randn(8, 4)
        loss = (model(x) - x[:, :1]).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        terms.append(actor(x).log_softmax(1)[0, 0] * loss.item())
    actor_loss = sum(terms)
    acting.zero_grad()
    actor_loss.backward()
    acting.step()
print(actor_loss.item())
