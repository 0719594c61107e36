"""Trains a transformer, and prints the seconds of its loop and of its ops by torch.profiler.

usage: whole_job.py STEPS [profiled]
"""

import contextlib
import sys
import time

import torch
from torch import nn

torch.set_num_threads(1)
model = nn.TransformerEncoder(nn.TransformerEncoderLayer(128, 4, 512, batch_first=True), 4)
optimizer, batch = torch.optim.AdamW(model.parameters()), torch.randn(8, 64, 128)
profiler = torch.profiler.profile(with_stack=True) if sys.argv[2:] else None
began = time.process_time()
with profiler or contextlib.nullcontext():
    for _ in range(int(sys.argv[1])):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
ops = [one for one in profiler.key_averages() if one.key.startswith("aten::")] if profiler else []
print(time.process_time() - began, sum(one.self_cpu_time_total for one in ops) / 1e6)
