"""Keep the losses in a trainer that only the collector can free."""

import gc

import torch
from torch import nn

torch.manual_seed(0)


class Trainer:
    def __init__(self):
        self.losses = []
        self.callbacks = [self.remember]

    def remember(self, loss):
        self.losses.append(loss)  # BLOAT

    def fit(self):
        model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
        optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
        for _ in range(30):
            x = torch.randn(8, 4)
            loss = (model(x) - x[:, :1]).square().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            for callback in self.callbacks:
                callback(loss)
        print(loss.item())


Trainer().fit()
gc.collect()
