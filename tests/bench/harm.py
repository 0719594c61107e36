"""What seeking holders costs beside ten million objects. Method: docs/internals/benchmarks.md."""

import statistics

from overhead import PRELOADED, jobs
from racing import HERE, PYTHON, row

ROUNDS = 3
LONGEST_PAUSE = 0.05


def figures(script, *arguments):
    """The medians of what the script prints, watched and bare."""
    job = [PYTHON, HERE / script, *arguments]
    found = jobs(ROUNDS, watched=[*PRELOADED, *job], bare=job)
    printed = (
        [map(float, each.output.split("\n")[0].split()) for each in side]
        for side in (found.watched, found.bare)
    )
    return [list(map(statistics.median, zip(*side))) for side in printed]


def large_heap(work):
    def measure():
        (seconds, pause), (bare, bare_pause) = figures("large_heap.py", 10_000_000, work)
        return [
            row(f"a large heap, {work}", seconds, bare, 1 / 1.05),
            row("  its longest pause", pause, max(LONGEST_PAUSE, 1.05 * bare_pause), 1),
        ]

    return f"large heap, {work}", measure


def recursion():
    (seconds,), (bare,) = figures("recursive_encoder.py", "leak")
    return [row("a recursive model that leaks", seconds, bare, 1 / 1.05)]


def forked_worker():
    (megabytes,), _ = figures("forked_loader.py")
    return [row("memory unshared from a forked worker", max(megabytes, 1), 20, 1, unit="MB")]


def benchmarks():
    yield from map(large_heap, ("leak", "rollouts", "tests"))
    yield "recursion", recursion
    yield "forked worker", forked_worker
