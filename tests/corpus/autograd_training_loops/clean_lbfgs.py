"""Fit with a closure, and remember the first and the best loss."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.LBFGS(model.parameters(), max_iter=25, line_search_fn="strong_wolfe")
x, y = torch.randn(64, 4), torch.randn(64, 1)


def closure():
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(model(x), y)
    loss.backward()
    return loss


first = best = optimizer.step(closure)
for _ in range(5):
    best = min(best, optimizer.step(closure))
print(first.item(), best.item())
