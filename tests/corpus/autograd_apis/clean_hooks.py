"""Use hooks on modules, tensors, nodes and saved tensors."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
sizes = []
model[1].register_forward_hook(lambda module, inputs, output: output * 2)
model[2].register_full_backward_hook(
    lambda module, inputs, outputs: sizes.append(outputs[0].norm())
)
model[0].weight.register_hook(lambda gradient: gradient.clamp(-1, 1))
for _ in range(40):
    with torch.autograd.graph.saved_tensors_hooks(torch.Tensor.tolist, torch.tensor):
        output = model(torch.randn(2, 4))
    output.retain_grad()
    loss = output.square().mean()
    loss.grad_fn.register_prehook(lambda gradients: (gradients[0] / 2,))
    loss.backward()
print(sum(sizes).item())
print([weight.grad.tolist() for weight in model.parameters()])
