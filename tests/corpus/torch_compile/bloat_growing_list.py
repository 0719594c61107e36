"""Hand the list of all earlier states to a compiled function."""

import torch


@torch.compile(backend="eager")
def attend(states):
    return torch.stack(states).mean(dim=0) + 1


states = [torch.zeros(2)]
for _ in range(12):
    states.append(attend(states))  # BLOAT
