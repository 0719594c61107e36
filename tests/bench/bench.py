"""Runs miniflow and its peers in turn, prints a table, and writes the rows as JSON.

usage: bench.py OUTPUT [WORD...]     with words, only the benchmarks whose names have one

Each contestant is a process that stays up, and is confined to the same cores. worker.h has their
protocol. Times are medians over the rounds, and `peer` is that of the fastest peer.
"""

import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build/bench"
LOG = BUILD / "workers.log"
CORES = sorted(os.sched_getaffinity(0))
ROUNDS = 15
TURN_SECONDS = 0.15
REST_SECONDS = 0.03  # for the last contestant's idle threads to stop spinning
WARM_UP = 20  # repeats, after which all must have computed the same figure


class Worker(subprocess.Popen):
    def __init__(self, command, threads):
        # Settings that would force a BLAS onto the kernels of another CPU are left out.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        environment.update(OMP_NUM_THREADS=str(threads), TF_CPP_MIN_LOG_LEVEL="3")
        environment.update(CUDA_VISIBLE_DEVICES="")
        with LOG.open("a") as log:
            super().__init__(
                command,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                preexec_fn=lambda: os.sched_setaffinity(0, CORES[-threads:]),
            )

    def work(self, count):
        """The seconds for one repeat, and the figure."""
        time.sleep(REST_SECONDS)
        print(count, file=self.stdin, flush=True)
        words = self.stdout.readline().split()
        if len(words) != 2:
            sys.exit(f"bench: {self.args} gave no answer; see {LOG}")
        return tuple(map(float, words))


def race(commands, threads, count=None):
    """The median seconds of each contestant."""
    with contextlib.ExitStack() as stack:
        workers = {name: stack.enter_context(Worker(c, threads)) for name, c in commands.items()}
        figures = {name: worker.work(WARM_UP)[1] for name, worker in workers.items()}
        if not math.isclose(min(figures.values()), max(figures.values()), rel_tol=1e-3):
            sys.exit(f"bench: these do not compute the same thing: {figures}")
        counts = {
            name: count or math.ceil(TURN_SECONDS / worker.work(5 * WARM_UP)[0])
            for name, worker in workers.items()
        }
        rounds = [{n: w.work(counts[n])[0] for n, w in workers.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(each[name] for each in rounds) for name in commands}


def row(name, ours, peer, target, unit="s", peers=None):
    """`ratio` is the peer's figure over ours, and must be at least `target`."""
    ratio = peer / ours
    fields = dict(name=name, ours=ours, peer=peer, ratio=ratio, target=target, met=ratio >= target)
    return {**fields, "unit": unit, "peers": peers or {}}


def versus(name, ours, peers, target, threads=1, count=None):
    def measure():
        times = race({"ours": ours, **peers}, threads, count)
        return [row(name, times.pop("ours"), min(times.values()), target, peers=times)]

    return name, measure


def training(title, work, target, threads):
    forms = {"PyTorch": "torch", "TF session": "session", "tf.function": "function", "XLA": "xla"}
    script = [BUILD / "peers/bin/python", HERE / "frameworks.py"]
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


def benchmarks():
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


def show(value, unit):
    if unit != "s":
        return f"{value:.0f} {unit}"
    scale, prefix = next((s, p) for s, p in ((1e3, "m"), (1e6, "u"), (1e9, "n")) if value * s >= 1)
    return f"{value * scale:.3g} {prefix}s"


def main(output, *words):
    rows = []
    LOG.unlink(missing_ok=True)
    print(f"{'':42}{'ours':>9}{'peer':>9}{'ratio':>8}{'target':>8}")
    for name, measure in benchmarks():
        if words and not any(word in name for word in words):
            continue
        for each in measure():
            rows.append(each)
            ours, peer = (show(each[side], each["unit"]) for side in ("ours", "peer"))
            peers = "; ".join(f"{who} {show(t, 's')}" for who, t in each["peers"].items())
            print(
                f"{each['name']:42}{ours:>9}{peer:>9}{each['ratio']:8.2f}{each['target']:8}",
                f" {'met ' if each['met'] else 'MISS'}  {peers}",
                flush=True,
            )
    Path(output).write_text(json.dumps(rows, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
