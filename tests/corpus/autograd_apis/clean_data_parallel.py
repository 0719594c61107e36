"""Train under DistributedDataParallel, in a group of one."""

import os

import torch
from torch import distributed, nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
parallel = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)
for _ in range(30):
    loss = parallel(torch.randn(2, 4)).square().mean()
    loss.backward()
print([weight.grad.tolist() for weight in model.parameters()])
