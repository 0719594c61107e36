"""kill -9 of the job, the collector or the whole group: every committed event is there, once."""

import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import struct
import sys
import time
from pathlib import Path

import pytest
from fault_checks import (
    WAYS,
    adopting_orphans,
    assert_exact,
    await_pause,
    children_of,
    collector_of,
    files,
    resume,
    shell_status,
)
from harness import (
    GRAPHBLOAT,
    eventually,
    execute,
    graphbloat,
    query,
    reasons,
    rendered,
    report,
    started,
    watch,
)

MOMENTS = 100
NODES, RUNS = 750, 15000  # more than one segment's worth
COUNTS = struct.Struct("4q")


def read_counts():
    """The job's own counts: runs begun and done, and nodes begun and done."""
    return COUNTS.unpack(Path("counts").read_bytes())


def job_of(process, way):
    if way == "preloaded":
        return process.pid
    (pid,) = [
        p for p in children_of(process.pid) if "/counts" in Path(f"/proc/{p}/maps").read_text()
    ]
    return pid


def kill_at_moment(command, way, victim, chance):
    """The job ends in a pause, so that no moment comes too late. Returns its output and status."""
    Path("counts").write_bytes(bytes(COUNTS.size))
    moment = int(RUNS * chance.random() ** 2)  # much happens early
    words = [*WAYS[way], *command, f"train={NODES}", "pause"]
    with adopting_orphans(), started(*words, start_new_session=True) as process:
        while read_counts()[2] == 0:
            time.sleep(0.0005)
        job = job_of(process, way)
        collector = collector_of(process) if victim in ("collector", "everything") else None
        while read_counts()[1] < moment:
            time.sleep(0.0002)
        if victim == "collector":  # it lags, and may still be at work when the job pauses
            time.sleep(chance.random() * 0.01)
        if collector is not None:
            os.kill(collector, signal.SIGKILL)
        if victim == "job":
            os.kill(job, signal.SIGKILL)
        elif victim != "collector":
            os.killpg(process.pid, signal.SIGKILL)
        return process.communicate()[0], shell_status(process.returncode)


def assert_holds_the_counts(document):
    """An event is committed within its call, so only the call under way is in doubt."""
    runs_begun, runs_done, nodes_begun, nodes_done = read_counts()
    runs, nodes = document["totals"]["runs"], document["totals"]["nodes"]
    assert runs_done <= runs <= runs_begun <= runs_done + 1
    assert nodes_done <= nodes <= nodes_begun <= nodes_done + 1
    # Its time or its position tells an event that is stored twice from its neighbour.
    assert query("SELECT count(*), count(DISTINCT begin_ns) FROM runs") == [(runs, runs)]
    assert query("SELECT position FROM births ORDER BY id") == [(n + 1,) for n in range(nodes)]


@pytest.mark.parametrize("seed", range(MOMENTS))
def test_a_kill_at_any_moment_loses_and_repeats_nothing(jobs, seed):
    victims = ["job", "collector", "group", "everything"]
    cases = list(itertools.product(jobs.values(), WAYS, victims))
    command, way, victim = cases[seed % len(cases)]
    shown, status = kill_at_moment(command, way, victim, random.Random(seed))
    result = graphbloat("check", "--format=json")
    if victim == "collector":
        total = RUNS + NODES
        assert (shown, status) == (f"sum {total}\npaused\nsum {total}\n", 0)
        assert_exact(command, RUNS, NODES)
    elif result.returncode == 2:  # it died in its first event, before there was a capture
        assert (way, read_counts()[3]) == ("preloaded", 0)
        return
    else:
        assert (status, reasons(json.loads(result.stdout))[0]) == (137, "job-killed")
    assert_holds_the_counts(json.loads(result.stdout))
    assert files() == ["counts", "graphbloat.db"]


def test_the_wrapper_replaces_a_killed_collector(steps):
    words = [*WAYS["wrapped"], steps, "pause", "train=100", "pause"]
    with adopting_orphans(), started(*words) as wrapper:
        await_pause(wrapper)
        collector = collector_of(wrapper)
        os.kill(collector, signal.SIGKILL)
        eventually(lambda: collector not in children_of(wrapper.pid))
        resume(wrapper)
        eventually(lambda: query("SELECT count(*) FROM runs") == [(2000,)])
        wrapper.communicate()
    assert_exact([steps], 2000, 100)


def killed_at_each(calls, *command, prepare, first=1, stride=1):
    """Kills the command as it makes its first such system call, then at its second, and so on."""
    for call in calls:
        for nth in itertools.count(first, stride):
            prepare()
            injection = f"inject=/^{call}$:signal=KILL:when={nth}"
            with adopting_orphans():
                status = execute("strace", "-o", os.devnull, "-e", injection, *command).returncode
            if status != -signal.SIGKILL:
                assert nth > first, f"it never calls {call}"
                break
            yield call, nth


def restore(saved):
    shutil.rmtree("job", ignore_errors=True)
    shutil.copytree(saved, "job")


def test_a_collector_killed_at_each_change_to_a_file_is_carried_on_from(steps):
    Path("left").mkdir()
    words = [*WAYS["wrapped"], steps, "pause", "train=50", "pause"]
    with adopting_orphans(), started(*words, cwd="left") as wrapper:
        await_pause(wrapper)
        with contextlib.chdir("left"):
            collector = collector_of(wrapper)
        wrapper.kill()
        wrapper.wait()
        os.kill(collector, signal.SIGKILL)
        resume(wrapper)
        wrapper.communicate()
    restore("left")
    expected = report("job/graphbloat.db")
    assert (expected["totals"]["runs"], reasons(expected)) == (1000, ["job-killed"])
    restore("left")
    command = GRAPHBLOAT, "collect", "job/graphbloat.db"
    options = {"prepare": lambda: restore("left")}
    # A commit ends as its journal is deleted, and the next call gives up the lock.
    calls = execute("strace", "-e", "trace=fcntl,unlink", *command).stderr
    unlocking = calls.rpartition("-journal")[0].count("fcntl(") + 1
    for moment in itertools.chain(
        killed_at_each(["unlink", "unlinkat", "f(data)?sync", "rmdir"], *command, **options),
        killed_at_each(["pwrite64"], *command, stride=13, **options),
        killed_at_each(["fcntl"], *command, first=unlocking, stride=1000, **options),
    ):
        assert json.loads(rendered("json", "job/graphbloat.db")) == expected, moment
        assert os.listdir("job") == ["graphbloat.db"], moment


def test_a_wrapper_killed_as_it_starts_the_job_leaves_no_earlier_capture_to_pass_for_it(steps):
    Path("earlier").mkdir()
    assert graphbloat("run", "--check", steps, "work=10", cwd="earlier").returncode == 0
    command = GRAPHBLOAT, "run", "-o", "job/graphbloat.db", steps, "grow=100"
    has_run = set()
    for moment in itertools.chain(
        killed_at_each(["rename", "unlink"], *command, prepare=lambda: restore("earlier")),
        killed_at_each(["pwrite64"], *command, prepare=lambda: restore("earlier"), stride=10),
    ):
        runs = report("job/graphbloat.db")["totals"]["runs"]
        has_run.add(runs == 100)
        assert runs == 100 or moment[0] != "rename", moment
        if runs != 10:
            assert report("job/graphbloat.db.old")["totals"]["runs"] == 10, moment
        assert graphbloat(*command[1:]).returncode == 0, moment
        assert sorted(os.listdir("job")) == ["graphbloat.db", "graphbloat.db.old"], moment
    assert has_run == {False, True}


def test_a_killed_collectors_journal_is_not_played_into_the_next_capture(steps):
    watch(steps, "train=500")
    half_commit = """import os, sqlite3
capture = sqlite3.connect("graphbloat.db")
capture.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM runs; DELETE FROM births")
os._exit(0)"""
    assert execute(sys.executable, "-c", half_commit).returncode == 0
    Path("graphbloat.db").unlink()
    assert files() == ["graphbloat.db-journal"]
    assert watch(steps, "work=10")[1]["verdict"] == "clean"
    assert files() == ["graphbloat.db"]
