"""Take gradients per sample, and a Hessian, with torch.func."""

import torch
from torch import func, nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))


def loss_of(weights, x):
    return func.functional_call(model, weights, x).square().sum()


weights = {name: weight.detach() for name, weight in model.named_parameters()}
for _ in range(25):
    slopes = func.vmap(func.grad(loss_of), (None, 0))(weights, torch.randn(5, 4))
    weights = {name: weight - 0.01 * slopes[name].mean(0) for name, weight in weights.items()}
    curvature = func.hessian(loss_of, 1)(weights, torch.randn(4))
print(curvature.tolist())
model(torch.ones(4)).backward()
print([weight.grad.tolist() for weight in model.parameters()])
