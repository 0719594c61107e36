"""Runs the GPU tests and then the benchmarks, what matters most first, in under ten minutes.

It goes on past a failure, and writes its file of results again after every step.
"""

import argparse
import collections
import contextlib
import importlib.metadata
import io
import json
import platform
import sys
import time
import unittest
from functools import partial
from pathlib import Path

import bench
import check
import host

SECONDS = 570
PACKAGES = ("torch", "jax", "jaxlib", "jax-cuda13-plugin")


def run_test(test):
    result = unittest.TestResult()
    with contextlib.redirect_stdout(io.StringIO()) as log:
        test.run(result)
    faults = "".join(text for _, text in result.failures + result.errors)
    if faults:
        return {"outcome": "failed", "figures": test.figures, "log": log.getvalue() + faults}
    if result.skipped:
        return {"outcome": "skipped", "log": result.skipped[0][1]}
    return {"outcome": "passed", "figures": test.figures}


def run_benchmark(name):
    """In a process of its own, so that it can be ended with all its workers."""
    bench.OUTPUT.unlink(missing_ok=True)
    result = host.run([sys.executable, "-B", bench.__file__, name])
    if result.returncode != 0:
        return {"outcome": "failed", "log": result.stdout + result.stderr}
    rows = json.loads(bench.OUTPUT.read_text())
    return {"outcome": "passed" if all(row["met"] for row in rows) else "missed", "figures": rows}


def steps(words):
    for test in check.tests(words):
        yield test.id(), partial(run_test, test)
    for name, _ in bench.benchmarks():
        if not words or any(word in name for word in words):
            yield name, partial(run_benchmark, name)


def describe_host():
    installed = {each.name.replace("_", "-"): each for each in importlib.metadata.distributions()}
    return {
        "device": "none: a rehearsal" if host.is_rehearsal() else host.require_device(),
        "graphbloat": host.run([host.GRAPHBLOAT, "--version"]).stdout.strip(),
        "system": platform.platform(),
        "python": platform.python_version(),
        **{name: installed[name].version if name in installed else None for name in PACKAGES},
    }


def save(results, path):
    path.write_text(json.dumps(results, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser("run-all", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the steps whose names have one")
    parser.add_argument("-o", "--output", type=Path, default=Path("gpu-results.json"))
    parser.add_argument("--seconds", type=float, default=SECONDS, help="the time for all steps")
    parser.add_argument("--rehearse", action="store_true", help="run the frameworks on the CPU")
    asked = parser.parse_args()
    if asked.rehearse:
        host.rehearse()
    plan = list(steps(asked.words))
    entries = [{"name": name, "outcome": "not run"} for name, _ in plan]
    results = {"host": describe_host(), "steps": entries}
    host.deadline = time.monotonic() + asked.seconds
    save(results, asked.output)
    for entry, (name, run) in zip(entries, plan):
        start = time.monotonic()
        if start < host.deadline:
            entry.update(run(), seconds=round(time.monotonic() - start, 1))
            save(results, asked.output)
        print(f"{entry['outcome']:8} {name}", flush=True)
    tally = collections.Counter(entry["outcome"] for entry in entries)
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.items()) or "no step matches")
    print(f"The results are in {asked.output.resolve()}")
    return 0 if tally["passed"] > 0 and tally.keys() <= {"passed", "skipped"} else 1


if __name__ == "__main__":
    sys.exit(main())
