"""What watching costs in jobs of unusual shapes: many lines, a large argument, another profiler."""

import re
import statistics

from overhead import PRELOADED, jobs, median, whole_job
from racing import BUILD, HERE, PYTHON, row
from watching import GRAPHBLOAT, folder, interleaved

MINIFLOW = [
    f"PYTHONPATH={HERE.parent / 'programs'}",
    f"MINIFLOW_LIBRARY={BUILD.parent / 'lib/libminiflow.so'}",
]


def loop_seconds(used):
    return float(re.search(r"^loop (\S+)", used.output, re.MULTILINE)[1])


def cost_of_sites(runtime, sites):
    """The CPU seconds of the job's loop, of the collector, and of a report."""
    with folder() as scratch:
        script = [PYTHON, HERE / "many_sites.py", runtime, sites]
        used = whole_job(*PRELOADED, *MINIFLOW, *script, at=scratch)
        used.loop = loop_seconds(used)
        used.collector = used.cpu - used.own_cpu
        used.report = whole_job(GRAPHBLOAT, "report", "-o", "report", at=scratch).cpu
    return used


def sites(runtime):
    def measure():
        counts = {"small": 1000, "large": 10_000}
        found = interleaved(
            3, {n: lambda c=c: cost_of_sites(runtime, c) for n, c in counts.items()}
        )
        stages = {
            "loop": f"10,000 {runtime} sites, against 15 x 1,000",
            "collector": "  the collector",
            "report": "  the report",
        }
        return [
            row(name, median(found.large, stage), 15 * median(found.small, stage), 1)
            for stage, name in stages.items()
        ]

    return f"{runtime} sites", measure


def large_argument():
    job = [PYTHON, HERE / "large_argument.py"]
    found = jobs(5, watched=[*PRELOADED, *job], bare=job)
    times = (statistics.median(map(loop_seconds, side)) for side in (found.watched, found.bare))
    return [row("JAX compiles with a large static argument", *times, 1 / 1.25)]


def memray():
    """memray patches every library again at each dlopen."""
    (package,) = BUILD.parent.glob("venv/profilers/lib/*/site-packages")
    program = "import torch; torch.ones(2, requires_grad=True).sum().backward()"
    job = [f"PYTHONPATH={package}", PYTHON, "-m", "memray", "run", "-o", "heap", "-c", program]
    found = jobs(3, watched=[*PRELOADED, *job], bare=["env", *job])
    times = median(found.watched, "cpu"), median(found.bare, "cpu")
    return [row("starting PyTorch under memray", *times, 1 / 1.25)]


def benchmarks():
    yield sites("miniflow")
    yield sites("torch")
    yield sites("leaking")
    yield "a large argument", large_argument
    yield "memray", memray
