"""What the tests of faults share: a job to put through them, and the processes around it."""

import contextlib
import ctypes
import os
import signal
import time
from pathlib import Path

from harness import GRAPHBLOAT, PATIENCE, PROBE, PROGRAMS, errors, execute, marked, reasons, report

# These are steps.c's.
THREADS, CHILDREN, RUNS_PER_NODE = 16, 20, 20

SPOOL = Path("graphbloat.db.spool")
NOBODY = 65534

WAYS = {
    "wrapped": [GRAPHBLOAT, "run", "--quiet", "--"],
    "preloaded": ["env", f"LD_PRELOAD={PROBE}"],
}

# Root without its right to ignore permissions.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []


def files():
    return sorted(os.listdir())


def shell_status(status):
    return status if status >= 0 else 128 - status


def run_unharmed(way, *command, bare=None):
    """Runs a job with graphbloat and, first, without. It must print the same, and end the same.
    `bare` is the job without a fault that needs a spool."""
    expected, result = execute(*bare or command), execute(*way, *command)
    assert expected.stdout.startswith(("sum", "paused")), expected.stderr
    assert result.stdout == expected.stdout, result.stderr
    assert shell_status(result.returncode) == shell_status(expected.returncode), result.stderr
    return result


def await_pause(process):
    """Returns what the job has printed since its last pause."""
    shown = ""
    while not shown.endswith("paused\n"):
        line = process.stdout.readline()
        assert line, process.stderr.read()
        shown += line
    return shown


def resume(process):
    process.stdin.write("\n")
    process.stdin.flush()


def assert_exact(job, runs, added, doubts=()):
    """The capture has just these runs, and these nodes at the job's line that is marked BLOAT."""
    document = report()
    assert (document["totals"]["runs"], reasons(document)) == (runs, list(doubts))
    source = Path(job[-1]) if len(job) > 1 else PROGRAMS / "steps.c"
    (line,) = marked(source, "BLOAT")
    lines = {(found["file"], found["line"]): found["added"] for found in errors(document)}
    assert lines.get((str(source), line)) == added
    return document


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(word) for path in lists for word in path.read_text().split()]


def collector_of(process):
    """Waits for the job's collector. With no wrapper, it is found only within adopting_orphans."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        for pid in children_of(process.pid) + children_of(os.getpid()):
            with contextlib.suppress(OSError):
                is_ours = os.path.samefile(f"/proc/{pid}/cwd", ".") and pid != process.pid
                if is_ours and os.getsid(pid) == pid:
                    return pid
        time.sleep(0.001)
    raise AssertionError("the job has no collector")


@contextlib.contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@contextlib.contextmanager
def adopting_orphans():
    """Makes the processes that detach from a job ours, and in the end waits for them all."""
    set_child_subreaper = 36
    earlier = set(children_of(os.getpid()))
    assert ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0) == 0
    try:
        yield
        while adopted := set(children_of(os.getpid())) - earlier:
            os.waitpid(adopted.pop(), 0)
    finally:
        ctypes.CDLL(None).prctl(set_child_subreaper, 0, 0, 0, 0)
