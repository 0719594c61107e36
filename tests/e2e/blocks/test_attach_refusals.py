"""`graphbloat attach` says why it cannot, and leaves the process and the files as they were."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from harness import GRAPHBLOAT, ROOT, assert_refused, eventually, graphbloat, started

IDLE = "import time\nprint(flush=True)\nwhile True: time.sleep(0.01)"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "one process"),
        (["12x"], "one process"),
        (["--seconds", "0", "1"], "above 0"),
        (["2147483647"], "no process"),
    ],
)
def test_bad_usage(arguments, words):
    assert_refused(graphbloat("attach", *arguments), 2, words)


def test_a_process_that_is_not_python():
    with started("cat") as job:
        assert_refused(graphbloat("attach", job.pid), 2, "is not Python")


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="needs no gdb")
def test_with_no_gdb_or_under_another_debugger_the_old_capture_stays():
    shutil.copy(ROOT / "tests/formats/capture-2.db", "graphbloat.db")
    with started(sys.executable, "-c", IDLE) as job:
        job.stdout.readline()
        assert_refused(graphbloat("attach", job.pid, env={"PATH": "."}), 2, "install gdb")
        with started(shutil.which("strace"), "-o", os.devnull, "-p", job.pid) as tracer:
            tracer.stderr.readline()
            assert_refused(graphbloat("attach", job.pid), 2, "does not let you attach")
            tracer.terminate()
        assert (job.poll(), os.listdir()) == (None, ["graphbloat.db"])
        job.kill()


def test_a_job_stops_recording_when_the_command_is_killed():
    with started(sys.executable, "-c", IDLE) as job:
        job.stdout.readline()
        threads = Path(f"/proc/{job.pid}/task")
        with started(GRAPHBLOAT, "attach", job.pid) as command:
            assert "watching process" in command.stderr.readline()
            assert_refused(graphbloat("attach", "-o", "other.db", job.pid), 2, "do not nest")
            assert len(os.listdir(threads)) == 2
            command.send_signal(signal.SIGKILL)
        eventually(lambda: len(os.listdir(threads)) == 1)
        assert graphbloat("attach", "--seconds", "0.1", "-o", "other.db", job.pid).returncode == 0
        assert job.poll() is None
        job.kill()
