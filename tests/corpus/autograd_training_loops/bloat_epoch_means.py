"""Keep the mean of each of three epochs' losses, inside a function."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)


def main():
    means = []
    for _ in range(3):
        losses = []
        for x in torch.randn(100, 8, 4):
            loss = model(x).square().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss)
        means.append(torch.stack(losses).mean())  # BLOAT
    print(means[-1].item())


main()
