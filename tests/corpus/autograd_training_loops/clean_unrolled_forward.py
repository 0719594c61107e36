"""Train on ever longer sequences, and validate with gradients left on."""

import torch
from torch import nn

torch.manual_seed(0)


class Reader(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(2, 4)
        self.score = nn.Linear(4, 1)

    def forward(self, sequence):
        state, scores = None, []
        for item in sequence:
            state = self.cell(item, state)
            scores.append(self.score(state))
        return torch.stack(scores).mean()


model = Reader()
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for length in range(60, 90, 2):
    loss = model(torch.randn(length, 1, 2))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
for _ in range(3):
    print(model(torch.randn(100, 1, 2)).item())
