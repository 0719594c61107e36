"""Keep each fold's model, which holds its latest attention map."""

import torch
from torch import nn

torch.manual_seed(0)


class Attender(nn.Linear):
    def forward(self, inputs):
        self.attention = super().forward(inputs).softmax(-1)
        return (self.attention * inputs).sum(-1)


models = []
for _ in range(10):
    model = Attender(4, 4)
    for batch in torch.randn(15, 8, 4):
        model(batch).square().mean().backward()
    models.append(model)
print(models[-1].attention.sum().item())
