"""Skip the steps whose backward fails, and sum the losses of all."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))


def refuse(gradient):
    raise ArithmeticError("a bad batch")


total = 0
for step in range(40):
    hidden = model[:2](torch.randn(2, 4))
    loss = model[2](hidden).square().mean()
    if step % 3 == 0:
        hidden.register_hook(refuse)
    elif step % 3 == 1:
        hidden.detach().add_(1)
    try:
        loss.backward()
    except (ArithmeticError, RuntimeError) as error:
        print(type(error).__name__)
    total = total + loss  # BLOAT
print([weight.grad.tolist() for weight in model.parameters()])
