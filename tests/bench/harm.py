"""What seeking holders costs beside ten million objects. Method: docs/internals/benchmarks.md."""

import shlex
from pathlib import Path

from overhead import PRELOADED, whole_job
from racing import CORES, HERE, PYTHON, row
from watching import folder

ROUNDS = 5
LONGEST_PAUSE = 0.05
TARGET = 1 / 1.05


def side_by_side(*commands):
    """The figures that each prints. They share a core, so that its changes of speed cancel out."""
    with folder() as scratch:
        starts = (f"{shlex.join(map(str, each))} >{i}.txt &" for i, each in enumerate(commands))
        whole_job("taskset", "-c", CORES[-1], "sh", "-c", " ".join([*starts, "wait"]), at=scratch)
        printed = (Path(scratch, f"{i}.txt").read_text() for i in range(len(commands)))
        return [[*map(float, text.split("\n")[0].split())] for text in printed]


def figures(script, *arguments, prefix=PRELOADED):
    """Watched and bare, from the round whose first figures have the median ratio."""
    job = [PYTHON, HERE / script, *arguments]
    rounds = [side_by_side([*prefix, *job], job) for _ in range(ROUNDS)]
    return sorted(rounds, key=lambda sides: sides[0][0] / sides[1][0])[ROUNDS // 2]


def large_heap(work):
    def measure():
        (seconds, pause), (bare, bare_pause) = figures("large_heap.py", 10_000_000, work)
        return [
            row(f"a large heap, {work}", seconds, bare, TARGET),
            row("  its longest pause", pause, max(LONGEST_PAUSE, 1.05 * bare_pause), 1),
        ]

    return f"large heap, {work}", measure


def recursion():
    (seconds,), (bare,) = figures("recursive_encoder.py", "leak")
    (again,), (other,) = figures("recursive_encoder.py", "leak", prefix=[])
    return [
        row("a recursive model that leaks", seconds, bare, TARGET),
        row("  bare against bare", max(again, other), min(again, other), TARGET),
    ]


def forked_worker():
    ((megabytes,),) = side_by_side([*PRELOADED, PYTHON, HERE / "forked_loader.py"])
    return [row("memory unshared from a forked worker", max(megabytes, 1), 20, 1, unit="MB")]


def benchmarks():
    yield from map(large_heap, ("leak", "rollouts", "tests"))
    yield "recursion", recursion
    yield "forked worker", forked_worker
