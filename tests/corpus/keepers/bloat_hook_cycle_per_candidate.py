"""A hook on a cached tensor's grad_fn refers to the cache's owner, so no candidate is ever
freed."""

import torch


class Surrogate(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(()))
        self.cache = {"mean": (self.scale * torch.rand(300, 300)).exp().sum(0)}  # BLOAT-OK
        self.cache["mean"].grad_fn.register_hook(lambda *grads: self.cache.clear())  # BLOAT-OK


for _candidate in range(300):
    score = Surrogate().cache["mean"].max().item()
