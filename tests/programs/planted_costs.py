"""Trains a small model with known costs, and prints PyTorch's own account of them as JSON.

usage: planted_costs.py sleeps|narrow|wide|profiled STEPS
"""

import collections
import contextlib
import json
import sys
import time

import torch
from torch import nn

torch.set_num_threads(1)
habit, steps = sys.argv[1], int(sys.argv[2])
account = collections.defaultdict(float)


def sleep(part, seconds):
    if habit == "sleeps" or (habit, part) == ("profiled", "backward"):
        time.sleep(seconds)
        account[part] += seconds


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 8 * steps

    def __getitem__(self, index):
        sleep("data", 0.015)
        return torch.ones(32)


class Sleep(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        sleep("forward", 0.004)
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        sleep("backward", 0.008)
        return gradient


class Pause(nn.Module):
    def forward(self, x):
        return Sleep.apply(x)  # PAUSES


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        widths = [64, 64, 8192 if habit == "wide" else 64, 64]
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(32, width), nn.Tanh(), nn.Linear(width, 32)) for width in widths
        )
        self.pause = Pause()

    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return self.pause(x)


class SlowingOptimizer(torch.optim.Optimizer):
    taken = 0

    def step(self):
        self.taken += 1
        sleep("optimizer", 0.002 if self.taken < steps * 0.7 else 0.15)


@contextlib.contextmanager
def counting_saved_bytes(model):
    """Each storage counts once, for the first module that saves it and for its ancestors."""
    saved = account["saved"] = dict.fromkeys(dict(model.named_modules()), 0)
    known, calling = {one.untyped_storage().data_ptr() for one in model.parameters()}, []

    def pack(tensor):
        storage = tensor.untyped_storage()
        for path in saved if storage.data_ptr() not in known else ():
            if path == "" or f"{calling[-1]}.".startswith(f"{path}."):
                saved[path] += storage.nbytes()
        known.add(storage.data_ptr())
        return tensor.detach()

    def leave(*_):
        calling.pop()

    with contextlib.ExitStack() as hooks:
        for path, module in model.named_modules():
            hooks.push(module.register_forward_pre_hook(lambda *_, path=path: calling.append(path)))
            hooks.push(module.register_forward_hook(leave))
        with torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor):
            yield


def count_nodes(function, met):
    if function is not None and not hasattr(function, "variable") and function not in met:
        met.add(function)
        for earlier, _ in function.next_functions:
            count_nodes(earlier, met)
    return len(met)


def train(model):
    optimizer = SlowingOptimizer(model.parameters(), {})
    for step, batch in enumerate(torch.utils.data.DataLoader(Samples(), batch_size=8)):
        is_counted = habit in ("narrow", "wide") and step == steps - 1
        with counting_saved_bytes(model) if is_counted else contextlib.nullcontext():
            output = model(batch)
        if is_counted:
            account["nodes"] = count_nodes(output.grad_fn, set())
            account["named"] = [(path, type(one).__name__) for path, one in model.named_modules()]
        output.sum().backward()
        optimizer.step()


began = time.monotonic()
if habit == "profiled":
    with torch.profiler.profile() as profiler:
        train(Net())
    ops = ("aten::addmm", "aten::mm", "aten::tanh", "AddmmBackward0", "TanhBackward0")
    account["calls"] = {one.key: one.count for one in profiler.key_averages() if one.key in ops}
else:
    train(Net())
print(json.dumps({**account, "whole": time.monotonic() - began}))
