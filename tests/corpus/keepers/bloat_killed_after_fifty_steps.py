"""The job ends as the out-of-memory killer ends it."""

import os
import signal

import torch
from torch import nn

model, kept = nn.Linear(8, 5000), []
for _step in range(50):
    output = model(torch.randn(250, 8))
    output.sum().backward()
    kept.append(output)  # BLOAT
os.kill(os.getpid(), signal.SIGKILL)
