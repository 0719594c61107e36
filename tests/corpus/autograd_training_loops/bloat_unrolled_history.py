"""Train on sequences, and keep every loss."""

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
losses = []
for _ in range(15):
    loss = model(torch.randn(30, 1, 2))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    losses.append(loss)  # BLOAT
print(loss.item())
