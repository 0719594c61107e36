"""Keeps tensors in several ways, and prints by how many bytes each made the allocator's count grow.

usage: keepers.py DEVICE [until-it-dies]

A comment marks each line that stores, with the name that holds the tensors.
"""

import ctypes
import json
import resource
import sys

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

STEPS = 100
ROOM = 1 << 30  # bytes, before it dies
device = torch.device(sys.argv[1])


class HeapFigures(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


def allocated():
    """A rehearsal on the CPU asks malloc, for its mapped bytes and its other used ones."""
    if device.type == "cuda":
        return torch.cuda.memory_allocated()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapFigures
    fields = mallinfo().fields
    return fields[4] + fields[7]


def limit_memory():
    if device.type == "cuda":
        total = torch.cuda.get_device_properties(device).total_memory
        torch.cuda.set_per_process_memory_fraction(ROOM / total)
    else:
        with open("/proc/self/statm") as sizes:
            limit = int(sizes.read().split()[0]) * resource.getpagesize() + ROOM
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def batch(rows=1024):
    return torch.randn(rows, 256, device=device)


def train():
    model(batch()).square().mean().backward()


def predict():
    outputs.append(model(batch()))  # outputs


def score():
    loss = model(batch()).square().mean()
    loss.backward(retain_graph=True)
    losses.append(loss)  # losses


def note_gradient(gradient):
    gradients.append(gradient)  # gradients


def penalize():
    """On a GPU, the hook runs on the device's thread, and its argument's graph is built there."""
    hidden = model[0](batch())
    hidden.register_hook(note_gradient)
    torch.autograd.grad(hidden.tanh().square().sum(), model[0].weight, create_graph=True)


def recompute():
    checkpoint(model, batch().requires_grad_(), use_reentrant=True).square().mean().backward()


start = allocated()
model = nn.Sequential(nn.Linear(256, 256), nn.Tanh(), nn.Linear(256, 1)).to(device)
outputs, losses, gradients, growth = [], [], [], {}
train()  # so that the libraries have their workspaces
if "until-it-dies" in sys.argv:
    limit_memory()
    while True:
        outputs.append(model(batch(16384)))  # until-it-dies
        print(len(outputs), flush=True)

for step in train, recompute, predict, score, penalize:
    before = allocated()
    for _ in range(STEPS):
        step()
    growth[step.__name__] = allocated() - before
peak = torch.cuda.max_memory_allocated() if device.type == "cuda" else allocated() - start
print(json.dumps({"growth": growth, "peak": peak}))
