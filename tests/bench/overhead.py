"""What watching costs, and how it scales. docs/internals/benchmarks.md has the method."""

import contextlib
import ctypes
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from racing import BUILD, row
from watching import GRAPHBLOAT, against_bare, beside_bare, folder, interleaved, take_turns, typical

PROBE = BUILD.parent / "lib/libgraphbloat.so"
EVENTS = BUILD / "events"
PRELOADED = ["env", f"LD_PRELOAD={PROBE}"]
PR_SET_CHILD_SUBREAPER = 36
MB = 1e6


def whole_job(*command, at=None):
    """Runs a command, and adopts and waits for every process that it leaves behind."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with folder() as scratch, tempfile.TemporaryFile("w+") as output:
        begin = time.perf_counter()
        job = subprocess.Popen(map(str, command), cwd=at or scratch, stdout=output, stderr=output)
        used = SimpleNamespace(cpu=0, orphan_bytes=0)
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-1, 0)
                used.cpu += usage.ru_utime + usage.ru_stime
                if pid == job.pid:
                    job.returncode = status
                else:
                    used.orphan_bytes = max(used.orphan_bytes, usage.ru_maxrss * 1024)
        used.wall = time.perf_counter() - begin
        used.files = len(os.listdir(scratch))
        output.seek(0)
        used.output = output.read()
    if job.returncode != 0:
        sys.exit(f"bench: {command} failed:\n{used.output}")
    said = re.search(r"^used (\S+) (\S+)$", used.output, re.MULTILINE)
    if said:
        used.own_cpu, used.own_bytes = map(float, said.groups())
    return used


def jobs(rounds, **commands):
    return interleaved(rounds, {n: lambda c=c: whole_job(*c) for n, c in commands.items()})


def median(results, field):
    return statistics.median(getattr(each, field) for each in results)


def events(title, count, rounds):
    def measure():
        births, allocations = ([EVENTS, kind, count] for kind in ("births", "allocations"))
        found = jobs(
            rounds,
            ours=[*PRELOADED, *births],
            our_bare=births,
            peer=["heaptrack", *allocations],
            peer_bare=allocations,
        )

        def added(field):
            pairs = ((found.ours, found.our_bare), (found.peer, found.peer_bare))
            return [(median(job, field) - median(bare, field)) / count for job, bare in pairs]

        return [
            row(f"{title}, in the process", *added("own_cpu"), 2),
            row(f"{title}, whole pipeline", *added("cpu"), 1),
        ]

    return title, measure


def tensorflow():
    times = take_turns(beside_bare("tensorflow_loops.py"), {"runs": 4000, "ops": 1500}, rounds=7)
    return [
        *against_bare("TensorFlow, a tiny run", times["runs"], 2),
        *against_bare("TensorFlow, creating an op", times["ops"], 5),
    ]


def processes():
    script = ["sh", "-c", "for i in $(seq 1000); do /bin/true; done"]
    empty = ["env", f"LD_PRELOAD={BUILD / 'empty.so'}", *script]
    found = jobs(11, watched=[*PRELOADED, *script], empty=empty, bare=script, control=script)
    if any(each.files for each in found.watched):
        sys.exit("bench: processes with no graph made a file")
    times = {name: [each.cpu for each in side] for name, side in vars(found).items()}
    return [
        *against_bare("1,000 processes, which make no file", times, 10),
        row(
            "  an empty library against bare",
            typical(times, "empty"),
            typical(times, "bare"),
            1 / 1.1,
        ),
    ]


def long_job():
    small, large = ([EVENTS, "runs", count] for count in (10**6, 10**7))
    found = jobs(3, small=[*PRELOADED, *small], large=[*PRELOADED, *large], bare=large)
    with folder() as scratch:
        whole_job(*PRELOADED, *large, at=scratch)
        size = Path(scratch, "graphbloat.db").stat().st_size
        report = [GRAPHBLOAT, "report", "-o", "report", "--format"]
        formats = {f: lambda f=f: whole_job(*report, f, at=scratch) for f in ("text", "html")}
        reports = interleaved(5, formats)
    probe = [median(side, "own_bytes") for side in (found.small, found.large)]
    probe = [(peak - median(found.bare, "own_bytes")) / MB for peak in probe]
    collector = max(each.orphan_bytes for each in found.large) / MB
    recording = median(found.large, "wall")
    times = median(found.large, "cpu"), 11 * median(found.small, "cpu")
    return [
        row("ten million runs, against 11 times one", *times, 1),
        row("  the probe's memory", probe[1], 16, 1, unit="MB"),
        row("  the same, against one million's + 1 MB", probe[1], probe[0] + 1, 1, unit="MB"),
        row("  the collector's memory", collector, 128, 1, unit="MB"),
        row("  the capture", size / MB, 200, 1, unit="MB"),
        row("  the text report, against recording", median(reports.text, "wall"), recording, 10),
        row("  the HTML report, against recording", median(reports.html, "wall"), recording, 10),
    ]


def benchmarks():
    yield events("an event of 3,000,000", 3_000_000, 5)
    yield events("an event of 100,000", 100_000, 9)
    yield "TensorFlow", tensorflow
    yield "1,000 processes", processes
    yield "ten million runs", long_job
