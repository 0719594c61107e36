"""A crash, abort, _exit, Ctrl-C or SIGTERM: the events are all there, and so is the cause."""

import os
import resource
import signal

import pytest
from fault_checks import (
    WAYS,
    adopting_orphans,
    assert_exact,
    await_pause,
    files,
    run_unharmed,
    shell_status,
)
from harness import graphbloat, report, started


@pytest.fixture(autouse=True)
def no_core_files():
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_CORE, limits)


def assert_killed_by(number, job, way):
    document = assert_exact(job, 2000, 100, ["job-killed"])
    release = tuple(int(part) for part in os.uname().release.split(".")[:2])
    if way == WAYS["wrapped"] or release >= (6, 15) or document["job"]["signal"] is not None:
        assert (document["job"]["signal"], document["job"]["exit_status"]) == (number, 128 + number)
        assert f"killed by signal {number:d}" in graphbloat("report").stdout
    else:
        assert "ended with no exit status" in graphbloat("report").stdout
    assert files() == ["graphbloat.db"]


@pytest.mark.parametrize(("step", "number"), [("crash", signal.SIGSEGV), ("abort", signal.SIGABRT)])
def test_a_crash_is_named(job, way, step, number):
    run_unharmed(way, *job, "train=100", step)
    assert_killed_by(number, job, way)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_group_is_named(job, way, number):
    with started(*way, *job, "train=100", "pause", start_new_session=True) as process:
        assert await_pause(process) == "sum 2100\npaused\n"
        os.killpg(process.pid, number)
        assert shell_status(process.wait()) == 128 + number
    assert_killed_by(number, job, way)


def test_the_signal_of_a_job_that_nobody_has_waited_for_is_named_on_any_kernel(steps):
    with adopting_orphans(), started(*WAYS["preloaded"], steps, "work=5", "pause") as process:
        await_pause(process)
        os.kill(process.pid, signal.SIGKILL)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert report()["job"]["signal"] == signal.SIGKILL


@pytest.mark.parametrize(("status", "doubts"), [(0, []), (6, ["job-failed"]), (7, ["job-failed"])])
def test_an_exit_with_no_handlers_has_its_status(job, way, status, doubts):
    run_unharmed(way, *job, "train=100", f"_exit={status}")
    assert files() == ["graphbloat.db"]
    assert assert_exact(job, 2000, 100, doubts)["job"]["exit_status"] == status


def test_a_healthy_job_that_dies_is_not_clean(job, way):
    run_unharmed(way, *job, "work=100", "abort")
    assert graphbloat("check").returncode == 3
