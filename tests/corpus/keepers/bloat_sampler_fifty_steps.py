"""A 50-step denoising loop runs with gradients on, so every step's activations stay."""

import torch
from torch import nn

denoiser = nn.Sequential(nn.Conv2d(1, 64, 1), nn.ReLU(), nn.Conv2d(64, 1, 1)).eval()
image = torch.randn(1, 1, 160, 160)
for _step in range(50):
    image = image - 0.1 * denoiser(image)  # BLOAT
