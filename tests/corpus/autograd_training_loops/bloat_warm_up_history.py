"""Keep the losses of the warm-up only."""

import torch
from torch import nn

torch.manual_seed(0)
model, history = nn.Linear(4, 1), []
for step, batch in enumerate(torch.randn(120, 8, 4)):
    loss = model(batch).square().mean()
    loss.backward()
    if step < 70:
        history.append(loss)  # BLOAT
print(history[-1].item())
