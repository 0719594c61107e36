"""With fullgraph the limit is an error, which the program survives."""

import torch


def forward(x, name):
    return x * len(name)


compiled = torch.compile(forward, backend="eager", fullgraph=True)
for step in range(10):
    try:
        compiled(torch.ones(2), f"request {step}")  # BLOAT
    except Exception as error:
        print(type(error).__name__)
