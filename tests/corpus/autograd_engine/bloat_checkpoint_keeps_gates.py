"""The kept tensors are made while backward recomputes, which a GPU's own thread would do."""

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class Mixture(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate, self.experts, self.gates = nn.Linear(8, 4), nn.Linear(8, 32), []

    def forward(self, x):
        weights = self.gate(x).softmax(-1)
        self.gates.append(weights)  # BLOAT
        return (self.experts(x).view(-1, 8, 4) * weights[:, None]).sum(-1)


stem, mixture, head = nn.Linear(8, 8), Mixture(), nn.Linear(8, 1)
for _ in range(500):
    loss = head(checkpoint(mixture, stem(torch.randn(4, 8)), use_reentrant=True)).sum()
    loss.backward()  # BLOAT-OK
