"""A saliency helper is built for each image, and its hooks are never removed."""

import torch
from torch import nn


class Saliency:
    def __init__(self, net):
        self.net, self.seen = net, []
        self.handle = net[1].register_forward_hook(lambda m, i, out: self.seen.append(out))  # BLOAT

    def explain(self, image):
        self.net.zero_grad()
        self.net(image).max().backward()
        return self.seen[-1].detach().mean(1)


net = nn.Sequential(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 30 * 30, 5))
for _frame in range(200):
    helper = Saliency(net)  # BLOAT-OK
    heat = helper.explain(torch.randn(1, 3, 32, 32))
