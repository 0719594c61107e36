"""What watching autograd costs, beside three profilers. Method: docs/internals/benchmarks.md."""

import json
import statistics
import subprocess

from overhead import jobs, median, whole_job
from racing import BUILD, HERE, PYTHON, row
from watching import GRAPHBLOAT, against_bare, beside_bare, folder, take_turns, typical

PROFILERS = BUILD.parent / "venv/profilers"
JOB = HERE / "torch_loops.py"
# Each work's title, its repeats in one turn, and the percent that watching may cost.
WORKS = {"tiny": ("a tiny-op step", 2000, 5), "transformer": ("a transformer step", 5, 1)}


def commands_in(scratch):
    (packages,) = PROFILERS.glob("lib/*/site-packages")
    memray = ["-m", "memray", "run", "--quiet", "--no-compress", "-o", f"{scratch}/memray.bin"]
    spy = [PROFILERS / "bin/py-spy", "record", "-o", f"{scratch}/spy.svg", "--"]
    return {
        **beside_bare(JOB)(scratch),
        "memray": ["env", f"PYTHONPATH={packages}", PYTHON, *memray, JOB],
        "py-spy": [*spy, PYTHON, JOB],
    }


def measure():
    counts = {work: count for work, (_, count, _) in WORKS.items()}
    for work, times in take_turns(commands_in, counts, rounds=5).items():
        title, _, percent = WORKS[work]
        yield from against_bare(f"PyTorch, {title}", times, percent)
        for peer in ("memray", "py-spy"):
            yield row(f"  against {peer}", typical(times, "watched"), typical(times, peer), 1)


def whole_command():
    """With an empty cache each time, so that the trial of a new build is paid for."""
    job = [PYTHON, HERE / "whole_job.py", 80]
    afresh = ["sh", "-c", 'XDG_CACHE_HOME=$PWD/cache exec "$@"', "sh"]
    found = jobs(3, watched=[*afresh, GRAPHBLOAT, "run", "--", *job], bare=job)
    seconds = (median(side, "wall") for side in (found.watched, found.bare))
    yield row("the whole command, the first time", *seconds, 1 / 1.3)


def op_times():
    job, ours, theirs = [PYTHON, HERE / "whole_job.py", 40], [], []
    for _ in range(3):
        with folder() as scratch:
            loop, _ = whole_job(
                GRAPHBLOAT, "run", "--profile-ops", *job, at=scratch
            ).output.split()[:2]
            report = subprocess.check_output([GRAPHBLOAT, "report", "--format=json"], cwd=scratch)
        ops = json.loads(report)["op_times"]["ops"]
        ours.append(
            (float(loop), sum(op["seconds"] for op in ops if op["op"].startswith("aten::")))
        )
        theirs.append([*map(float, whole_job(*job, "profiled").output.split()[-2:])])
    (cost, total), (peer_cost, peer_total) = (
        map(statistics.median, zip(*one)) for one in (ours, theirs)
    )
    yield row("--profile-ops, against torch.profiler", cost, peer_cost, 1)
    yield row("  their totals", max(total, peer_total), min(total, peer_total), 1 / 1.1)


def benchmarks():
    yield "PyTorch", measure
    yield "whole command", whole_command
    yield "op times", op_times
