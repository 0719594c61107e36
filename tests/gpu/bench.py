"""The benchmarks that need a GPU. ../bench/racing.py has the method.

usage: bench.py [WORD...]     with words, only the benchmarks whose names have one
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import host

sys.path.append(str(host.ROOT / "tests/bench"))
import racing

OUTPUT = host.BUILD / "bench-gpu.json"
THREADS = len(racing.CORES)  # CUDA, CUPTI and the collector all have work beside the job's
ALLOWED_COST = 0.05


def miniflow(work, *wrapper):
    return [*host.for_programs(), *wrapper, racing.BUILD / "miniflow", work, "cuda"]


def pytorch(form, work):
    return [sys.executable, racing.HERE / "frameworks.py", form, work, host.device()]


def training(name, work):
    """miniflow copies its feeds and waits for its loss at every step. PyTorch need not."""
    forms = {"PyTorch, fed alike": "torch-fed", "PyTorch, inputs resident": "torch"}
    peers = {peer: pytorch(form, work) for peer, form in forms.items()}
    times = racing.race({"ours": miniflow(work), **peers}, THREADS)
    return [racing.row(f"{name} and {peer}", times["ours"], times[peer], 1) for peer in peers]


def require_all_seen(report):
    """A --gpu that gave up would look cheap."""
    gpu, runs = report["gpu"], report["totals"]["runs"]
    kernels = gpu["work"]["kernels"]["count"] if gpu["work"] else 0
    if gpu["problem"] or gpu["dropped_records"] or kernels < max(runs, 1):
        sys.exit(
            f"bench: --gpu saw {kernels} kernels in {runs} runs, and dropped "
            f"{gpu['dropped_records']} records, so its time means nothing. {gpu['problem'] or ''}"
        )


def watching(name, work):
    with tempfile.TemporaryDirectory() as folder:
        plain, full = Path(folder, "plain.db"), Path(folder, "gpu.db")
        commands = {
            "bare": miniflow(work),
            "run": miniflow(work, host.GRAPHBLOAT, "run", "-o", plain),
            "run --gpu": miniflow(work, host.GRAPHBLOAT, "run", "--gpu", "-o", full),
        }
        times = racing.race(commands, THREADS)
        require_all_seen(host.report_of(full))
    target = 1 / (1 + ALLOWED_COST)
    return [racing.row(name, times["run --gpu"], times["bare"], target, peers=times)]


def watching_pytorch(name, work):
    job = pytorch("torch", work)
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "job.db")
        watched = [host.GRAPHBLOAT, "run", "-o", capture, "--", *job]
        times = racing.race({"bare": job, "run": watched}, THREADS)
        report = host.report_of(capture)
    if report["verdict"] != "clean":
        sys.exit(f"bench: the job was {report['verdict']}, so its time means nothing.")
    return [racing.row(name, times["run"], times["bare"], 1 / (1 + ALLOWED_COST), peers=times)]


def benchmarks():
    name = "PyTorch's MLP, watched and bare"
    yield name, partial(watching_pytorch, name, "mlp")
    for name, work in (("XOR step", "xor"), ("MLP step", "mlp")):
        yield name, partial(training, name, work)
    name = "miniflow's MLP, with --gpu and bare"
    yield name, partial(watching, name, "mlp")


if __name__ == "__main__":
    if not host.is_rehearsal():
        host.require_device()
    racing.tabulate(benchmarks(), OUTPUT, *sys.argv[1:])
    print(f"The rows are in {OUTPUT}")
