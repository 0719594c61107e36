"""What watching autograd costs, beside two profilers. Method: docs/internals/benchmarks.md."""

from racing import BUILD, HERE, PYTHON, row
from watching import against_bare, beside_bare, take_turns, typical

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


def benchmarks():
    yield "PyTorch", measure
