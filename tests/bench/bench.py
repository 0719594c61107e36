"""The benchmarks that need no GPU. racing.py has the method.

usage: bench.py OUTPUT [WORD...]     with words, only the groups or benchmarks whose names have one
"""

import os
import statistics
import sys

import autograd
import cached_calls
import guest
import harm
import overhead
from racing import BUILD, CORES, HERE, PYTHON, ROUNDS, Worker, row, tabulate, versus


def training(title, work, target, threads):
    forms = {"PyTorch": "torch", "TF session": "session", "tf.function": "function", "XLA": "xla"}
    script = [PYTHON, HERE / "frameworks.py"]
    peers = {name: [*script, form, work] for name, form in forms.items()}
    name = f"{title}, {threads} thread{'s' * (threads > 1)}"
    return versus(name, [BUILD / "miniflow", work], peers, target, threads)


def scaling():
    def build(nodes):
        """In a new process, so that neither size is given memory that is already mapped."""
        with Worker([BUILD / "miniflow", "weigh"], 1) as worker:
            seconds, size = worker.work(nodes)
        return seconds * nodes, size

    rounds = [(*build(100_000), *build(1_000_000)) for _ in range(ROUNDS)]
    small, _, large, size = map(statistics.median, zip(*rounds))
    return [
        row("a million nodes, against 12 times 100,000", large, 12 * small, 1),
        row("a million nodes, bytes for each", size, 300, 1, unit="B"),
    ]


def miniflow():
    ours, tensorflow, blas = (BUILD / name for name in ("miniflow", "libtensorflow", "blas"))
    runners = {f"C API, {how}": [tensorflow, "trivial", how] for how in ("pool", "caller")}
    yield versus("trivial run", [ours, "trivial"], runners, 20)
    builders = {"C API": [tensorflow, "create"]}
    yield versus("creating an op", [ours, "create"], builders, 5, count=20_000)
    yield training("XOR step", "xor", 20, 1)
    for threads in sorted({1, len(CORES)}):
        yield training("MLP step", "mlp", 1, threads)
        yield training("LSTM step", "lstm", 1, threads)
    yield "a million nodes", scaling
    others = {"OpenBLAS": [blas, "libopenblas.so.0"], "BLIS": [blas, "libblis.so.4"]}
    yield versus("oneDNN as the BLAS", [blas, "libdnnl.so"], others, 1)


GROUPS = {
    "miniflow": miniflow,
    "overhead": overhead.benchmarks,
    "harm": harm.benchmarks,
    "functions": cached_calls.functions,
    "compiles": cached_calls.compiles,
    "autograd": autograd.benchmarks,
    "guest": guest.benchmarks,
}


def benchmarks():
    for group, members in GROUPS.items():
        for name, measure in members():
            yield f"{group}: {name}", measure


if __name__ == "__main__":
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    tabulate(benchmarks(), *sys.argv[1:])
