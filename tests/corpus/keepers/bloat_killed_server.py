"""A server caches what it computes with gradients on. Like any server, it is stopped by a
signal."""

import os
import signal

import torch
from torch import nn

model = nn.Sequential(nn.Linear(32, 512), nn.ReLU(), nn.Linear(512, 32)).eval()
CACHE = {}


def embed(key):
    if key not in CACHE:
        CACHE[key] = model(torch.randn(256, 32)).mean(0)  # BLOAT
    return CACHE[key]


for request in range(200):
    embed(f"/item/{request}").tolist()
os.kill(os.getpid(), signal.SIGTERM)
