"""Differentiate through thirty steps of an inner optimiser."""

import torch

torch.manual_seed(0)
weight = torch.randn(4, 1, requires_grad=True)
optimizer = torch.optim.SGD([weight], lr=0.01)
for _ in range(8):
    x, y = torch.randn(8, 4), torch.randn(8, 1)
    fast = weight
    for _ in range(30):
        (slope,) = torch.autograd.grad((x @ fast - y).square().mean(), fast, create_graph=True)
        fast = fast - 0.05 * slope
    loss = (x @ fast - y).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(loss.item())
