"""Checks the probe's counts against PyTorch's own graph. The arguments are the job's sys.path."""

# ruff: noqa: E402
import sys

sys.path[:] = sys.argv[1:]  # first: `-c` would import from the current folder, as the job may not

import os
import signal
from typing import Any

AGREED, DISAGREED = 40, 41
PATIENCE = 600  # seconds
LIVE, BYTES, SPENT = range(3)


def walk(*tensors: Any) -> int:
    seen: set[Any] = set()
    todo = [tensor.grad_fn for tensor in tensors]
    while todo:
        node = todo.pop()
        if node is not None and node not in seen and type(node).__name__ != "AccumulateGrad":
            seen.add(node)
            todo += [following for following, _ in node.next_functions]
    return len(seen)


def agrees(torch: Any, count: Any, depth: Any) -> bool:
    def forward(context: Any, value: Any) -> Any:
        context.save_for_backward(value)
        return value * value

    def backward(context: Any, gradient: Any) -> Any:
        return 2 * gradient * context.saved_tensors[0]

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    square: Any = type("Square", (torch.autograd.Function,), methods)

    weight = torch.ones(250, requires_grad=True)
    loss = square.apply(weight.exp() + weight).sum()
    checks = [count(LIVE) == walk(loss) == 4, count(BYTES) == 2000, count(SPENT) == 0]
    checks += [depth(loss) == 3, depth(weight) == -1]
    loss.backward()
    checks += [count(LIVE) == 4, count(BYTES) == 0, count(SPENT) == 4]

    total = weight + weight
    total * total  # saves before its node is born, and that must not be taken for the sum's
    checks += [count(BYTES) == 0]
    del total

    base = weight * 1
    view = base[:5]
    base[5:].mul_(2)
    loss = view.sum() + torch.cat(base.chunk(2)).sum()
    del view
    checks += [count(LIVE) == walk(loss, base) + 1]  # CopySlices hides the slice that it wrote to
    del loss, base
    return all(checks) and bool(count(LIVE) == 0)


def main() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.alarm(PATIENCE)
    import ctypes
    import importlib
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch = importlib.import_module("torch")
    probe = ctypes.PyDLL(None)
    probe.gb_pytorch_depth.argtypes = [ctypes.py_object]
    is_known = agrees(torch, probe.gb_pytorch_count, probe.gb_pytorch_depth)
    os._exit(AGREED if is_known else DISAGREED)


main()
