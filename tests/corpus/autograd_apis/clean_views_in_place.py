"""Write into views, and go on with views whose base has changed."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))


def step():
    hidden = model[0](torch.randn(4, 4)) * 1
    left = hidden[:, :4]
    hidden[:, 4:] *= 2
    hidden[0].zero_()
    (left.sum() + model[2](hidden).sum()).backward()


for _ in range(40):
    step()
print([weight.grad.tolist() for weight in model.parameters()])
