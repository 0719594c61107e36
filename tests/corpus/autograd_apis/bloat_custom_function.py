"""Keep the results of a function with a backward of its own."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))


class Cube(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(context, gradient):
        return 3 * gradient * context.saved_tensors[0] ** 2


cubes = []
for _ in range(30):
    Cube.apply(model(torch.randn(2, 4))).sum().backward()
    cubes.append(Cube.apply(model(torch.randn(2, 4))))  # BLOAT
print([weight.grad.tolist() for weight in model.parameters()])
