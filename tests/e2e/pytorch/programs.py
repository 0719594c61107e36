"""Runs many small PyTorch programs under one watch, each in a forked child."""

import textwrap

from corpus import account_of, counter, disguised
from harness import query, watch

PRELUDE = """\
import collections, dataclasses, functools, queue, sys, threading, types, weakref
import numpy, torch
from torch import nn
torch.manual_seed(0)
model = nn.Linear(8, 1)
def step():
    loss = model(torch.randn(4, 8)).square().mean()
    loss.backward()
    return loss
"""


def whole(body):
    return PRELUDE + textwrap.dedent(body)


def watch_each(python, sources):
    """Returns, for each name, its findings and its process's id."""
    copies = dict(zip(sources, disguised(sources.values()), strict=True))
    _, document = watch(python, counter("count_autograd_nodes.py"), *copies.values())
    assert document["reasons"] == []
    return {
        name: (
            [finding for finding in document["findings"] if finding["file"] == str(copy)],
            account_of(copy).pid,
        )
        for name, copy in copies.items()
    }


def left_by(pid):
    """The live nodes and the live tensor bytes at the process's end."""
    process = f"(SELECT id FROM processes WHERE pid = {pid})"
    return query(
        f"""SELECT (SELECT total(live) FROM autograd_sites JOIN graphs ON graphs.id = graph
                    WHERE process = {process}),
                   (SELECT live_bytes FROM tensor_samples WHERE process = {process}
                    ORDER BY rowid DESC)"""
    )[0]
