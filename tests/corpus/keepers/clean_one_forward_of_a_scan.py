"""One call of a recurrent layer fills its output step by step. The graph is small, and is
dropped."""

import torch
from torch import nn


class Scan(nn.Module):
    def __init__(self):
        super().__init__()
        self.decay = nn.Parameter(torch.rand(8))

    def forward(self, x):
        output, state = torch.zeros_like(x), torch.zeros(8)
        for t in range(len(x)):
            output[t] = state + self.decay * x[t]
            state = state * self.decay + x[t]
        return output


print(Scan()(torch.randn(100, 8)).shape)
