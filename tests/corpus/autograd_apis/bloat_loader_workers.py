"""Sum the losses of batches that come from worker processes, which use autograd too."""

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))


class Noisy(Dataset):
    def __len__(self):
        return 40

    def __getitem__(self, index):
        x = torch.full((4,), index / 40, requires_grad=True)
        x.sin().sum().backward()
        return x.grad


total = 0
for _ in range(2):
    for batch in DataLoader(Noisy(), batch_size=2, num_workers=2, multiprocessing_context="fork"):
        loss = model(batch).square().mean()
        loss.backward()
        total = total + loss  # BLOAT
print([weight.grad.tolist() for weight in model.parameters()])
