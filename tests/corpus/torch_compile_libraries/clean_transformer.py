"""Train a compiled GPT-2 on sequences of many lengths."""

import torch
import transformers

config = transformers.GPT2Config(n_layer=1, n_head=2, n_embd=8, vocab_size=16, use_cache=False)
model = torch.compile(transformers.GPT2LMHeadModel(config), backend="eager")
optimizer = torch.optim.AdamW(model.parameters())
for step in range(30):
    tokens = torch.randint(16, (2, 5 + step))
    model(tokens).logits.square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
