"""Trains a little, and then launches one kernel a known number of times.

usage: torch_job.py DEVICE LAUNCHES ELEMENTS [profiled]
"""

import contextlib
import sys

import torch

device, launches, elements = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.Tanh(), torch.nn.Linear(64, 1))
model.to(device)
x, y = torch.randn(128, 32).to(device), torch.randn(128, 1).to(device)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
is_profiled = "profiled" in sys.argv[4:]
with torch.profiler.profile() if is_profiled else contextlib.nullcontext() as profile:
    for _ in range(20):
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(x), y)
        loss.backward()
        optimizer.step()
        print(loss.item())
if is_profiled:
    print(sorted({str(event.device_type) for event in profile.events()}))

values = torch.linspace(0, 1, elements).to(device)
for _ in range(launches):
    values.sin_()
print(values.cpu()[::100_000].tolist())
