"""PyTorch training steps. It is asked as tensorflow_loops.py is.

usage: torch_loops.py     each line of the input is `tiny COUNT` or `transformer COUNT`
"""

import sys

import torch
from torch import nn

torch.manual_seed(0)
torch.set_num_threads(1)
layer = nn.TransformerEncoderLayer(128, 4, 512, dropout=0.0, batch_first=True)
WORKS = {
    "tiny": (nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1)), torch.randn(4, 4)),
    "transformer": (nn.TransformerEncoder(layer, 4), torch.randn(8, 64, 128)),
}


def train(model, batch, count):
    """With no optimiser, which would only add time in which we do nothing."""
    for _ in range(count):
        loss = model(batch).square().mean()
        loss.backward()


for line in sys.stdin:
    work, count = line.split()
    train(*WORKS[work], int(count))
    print("done", flush=True)
