"""Keep predictions that were made with no graph."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
predictions = []
for _ in range(40):
    model(torch.randn(2, 4)).sum().backward()
    with torch.inference_mode():
        predictions.append(model(torch.randn(2, 4)))
print(torch.cat(predictions).tolist())
print([weight.grad.tolist() for weight in model.parameters()])
