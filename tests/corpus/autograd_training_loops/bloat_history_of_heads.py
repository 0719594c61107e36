"""Train a few heads in turn, and keep every tenth loss."""

import torch
from torch import nn

torch.manual_seed(0)
heads, history = [nn.Linear(4, 1) for _ in range(3)], []
for step, batch in enumerate(torch.randn(300, 8, 4)):
    loss = heads[step % 3](batch).square().mean()
    loss.backward()
    if step % 10 == 0:
        history.append(loss)  # BLOAT
print(history[-1].item())
