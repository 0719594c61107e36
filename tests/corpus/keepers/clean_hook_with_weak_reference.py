"""The hook knows its owner by a weak reference, so each candidate is freed."""

import weakref

import torch


class Surrogate(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(()))
        self.cache = {"mean": (self.scale * torch.rand(300, 300)).exp().sum(0)}
        owner = weakref.ref(self)
        self.cache["mean"].grad_fn.register_hook(lambda *grads: owner().cache.clear())


for _candidate in range(300):
    score = Surrogate().cache["mean"].max().item()
