"""Generate a function for each formula, compile it, and call it once."""

import torch

for power in range(12):
    formula = eval(compile(f"lambda x: x**{power}", "<formula>", "eval"))
    torch.compile(formula, backend="eager")(torch.ones(2))  # BLOAT
