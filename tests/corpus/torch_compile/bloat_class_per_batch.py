"""Wrap each batch in a class that the collating function defines."""

import torch


def collate(rows):
    class Batch:
        def __init__(self):
            self.features = torch.stack(rows)

        def centred(self):
            return self.features - self.features.mean(0)

    return Batch()


@torch.compile(backend="eager")
def spread(batch):
    return batch.centred().square().mean()


batches = [collate([torch.rand(3), torch.rand(3)]) for _ in range(12)]
for batch in batches:
    spread(batch)  # BLOAT
