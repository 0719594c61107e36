"""Sample from a recurrent model, with gradients left on."""

import torch
from torch import nn

torch.manual_seed(0)
embed, cell, readout = nn.Embedding(10, 4), nn.GRUCell(4, 8), nn.Linear(8, 10)
token, state, text = torch.zeros(1, dtype=torch.long), None, []
for _ in range(200):
    state = cell(embed(token), state)  # BLOAT
    token = readout(state).softmax(1).multinomial(1)[0]
    text.append(token.item())
print(text)
