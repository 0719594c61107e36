"""Four things keep one graph, so mending one changes nothing. Two of them hold nearly all the
bytes."""

import torch
from torch import nn

body, head = nn.Linear(64, 4096), nn.Linear(4096, 3)
losses, seen, later, errors = [], [], [], []


def validate(tensor):
    raise ValueError("out of range")


def step(x):
    hidden = body(x)
    active = hidden.relu()
    logits = head(active)
    loss = logits.square().mean()
    loss.backward()
    losses.append(loss)  # BLOAT
    seen.append(logits)  # BLOAT
    later.append(lambda: hidden.norm())  # BLOAT
    try:
        validate(active)
    except ValueError as error:
        errors.append(error)  # BLOAT


for _ in range(60):
    step(torch.randn(128, 64))
