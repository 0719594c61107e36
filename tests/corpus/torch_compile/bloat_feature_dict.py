"""Hand a compiled function a dictionary with another number of features each time."""

import torch


@torch.compile(backend="eager")
def total(features):
    return sum(value * 2 for value in features.values())


for count in range(1, 13):
    total({f"field {index}": torch.ones(2) for index in range(count)})  # BLOAT
