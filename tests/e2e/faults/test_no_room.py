"""A full disk, ulimit -f, an unwritable or deleted spool: the job goes on, and is never clean."""

import contextlib
import os
import resource
import shutil
import signal
from pathlib import Path

import pytest
from fault_checks import (
    AS_USER,
    SPOOL,
    WAYS,
    adopting_orphans,
    assert_exact,
    await_pause,
    collector_of,
    files,
    resume,
    run_unharmed,
)
from harness import (
    GRAPHBLOAT,
    eventually,
    execute,
    graphbloat,
    query,
    reasons,
    report,
    started,
    watch,
)

RUNS = 40000  # they need three segments, and over a megabyte of the capture


@contextlib.contextmanager
def small_disk(kilobytes):
    """Gives the words before a command that make ./disk that small, and before one that finds it
    large again. It is a tmpfs in a private namespace. Where those are forbidden, a limit on the
    size of a file stands in, which fails the same calls with another errno."""
    Path("disk").mkdir()
    mount = f"mount -t tmpfs -o size={kilobytes}k none disk && echo mounted && exec cat"
    with started("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount) as holder:
        if holder.stdout.readline() == "mounted\n":
            enter = [
                "nsenter",
                f"--target={holder.pid}",
                "-U",
                "-m",
                "-w",
                "--preserve-credentials",
            ]
            yield enter, [*enter, "sh", "-c", 'mount -o remount,size=64m disk && exec "$@"', "sh"]
        else:
            yield ["prlimit", f"--fsize={kilobytes * 1024}"], []


def assert_loss_is_counted(runs):
    document = report()
    totals = document["totals"]
    assert document["verdict"] == "inconclusive" and "events-dropped" in reasons(document)
    assert totals["runs"] < runs <= totals["runs"] + totals["dropped_events"]
    return totals


def test_a_spool_on_a_full_disk_costs_events_but_not_the_job(job, way):
    with small_disk(512) as (on_it, _):
        run_unharmed([*on_it, "env", "GRAPHBLOAT_SPOOL=disk", *way], *job, f"work={RUNS}")
    assert_loss_is_counted(RUNS)


def test_a_capture_on_a_full_disk_is_completed_once_there_is_room(job, way):
    Path("scratch").mkdir()
    names = ["env", "GRAPHBLOAT_SPOOL=scratch", "GRAPHBLOAT_OUTPUT=disk/job.db"]
    check = [GRAPHBLOAT, "check", "disk/job.db"]
    with small_disk(1100) as (on_it, with_room):
        with adopting_orphans():
            run_unharmed([*on_it, *names, *way], *job, f"work={RUNS}")
        result = execute(*on_it, *check)
        assert result.returncode == 3 and "could not be completed: cannot write" in result.stderr
        assert execute(*with_room, *check).returncode == 0
        assert execute(*with_room, "cp", "disk/job.db", "graphbloat.db").returncode == 0
    assert (report()["totals"]["runs"], os.listdir("scratch")) == (RUNS, [])


def test_a_disk_that_both_share_loses_only_what_is_counted(job, way):
    with small_disk(900) as (on_it, with_room):
        with adopting_orphans():
            run_unharmed(
                [*on_it, "env", "GRAPHBLOAT_OUTPUT=disk/job.db", *way], *job, f"work={RUNS}"
            )
        assert execute(*on_it, GRAPHBLOAT, "check", "disk/job.db").returncode == 3
        assert execute(*with_room, GRAPHBLOAT, "collect", "disk/job.db").returncode == 0
        assert execute(*with_room, "cp", "disk/job.db", "graphbloat.db").returncode == 0
    assert_loss_is_counted(RUNS)


def test_a_disk_that_is_full_from_the_start_does_not_keep_the_job_from_running(job, way):
    with small_disk(8) as (on_it, _):
        words = [*on_it, "env", "GRAPHBLOAT_OUTPUT=disk/job.db", *way]
        (line,) = run_unharmed(words, *job, "work=10").stderr.splitlines()
        assert line.startswith("graphbloat: not recording: cannot write")
        assert execute(*on_it, "ls", "-A", "disk").stdout == ""


@pytest.mark.parametrize("size", [0, 32768])
def test_with_no_room_for_a_capture_an_earlier_one_does_not_pass_for_it(steps, way, size):
    watch(steps, "work=10")
    result = run_unharmed(["prlimit", f"--fsize={size}", *way], steps, "grow=100")
    assert "not recording" in result.stderr
    assert (files(), report("graphbloat.db.old")["verdict"]) == (["graphbloat.db.old"], "clean")


@pytest.mark.parametrize(("option", "status"), [("--check", 3), ("--json=report.json", 125)])
def test_an_unrecorded_job_passes_no_gate(steps, option, status):
    run = ["prlimit", "--fsize=0", GRAPHBLOAT, "run", option, steps]
    result = execute(*run, "work=10")
    assert (result.returncode, result.stdout) == (status, "sum 10\n")
    assert execute(*run, "_exit=7").returncode == 7


def test_a_first_process_that_could_not_begin_the_capture_is_missed(steps, way):
    run_unharmed(way, "sh", "-c", f"(ulimit -f 0; {steps} grow=100); {steps} work=10; exit 0")
    assert (report()["verdict"], reasons(report())) == ("inconclusive", ["data-missing"])


def test_a_job_still_dies_of_its_own_file_size_limit():
    script = "ulimit -c 0; echo sum; exec head -c 2000000 /dev/zero > large"
    limit, job = ["prlimit", "--fsize=1500000"], ["sh", "-c", script]
    result = run_unharmed([*limit, *WAYS["wrapped"]], *job, bare=[*limit, *job])
    assert result.returncode == 128 + signal.SIGXFSZ


def test_recording_resumes_when_a_file_size_limit_is_lifted(job, way):
    limit, lift = (f"sh=prlimit --pid $PPID --fsize={size}:" for size in (4096, "unlimited"))
    run_unharmed(way, *job, "work=1", limit, f"work={RUNS}", lift, "work=9999")
    totals = assert_loss_is_counted(RUNS + 10000)
    assert totals["runs"] + totals["dropped_events"] == RUNS + 10000
    assert totals["dropped_events"] < RUNS


def test_the_collector_carries_on_when_the_capture_can_be_written_again(steps, way):
    with adopting_orphans(), started(*way, steps, "pause", "train=500", "pause") as process:
        await_pause(process)
        collector = collector_of(process)
        limits = resource.prlimit(collector, resource.RLIMIT_FSIZE)
        resource.prlimit(collector, resource.RLIMIT_FSIZE, (0, limits[1]))
        resume(process)
        await_pause(process)
        # It has met the failure once the signal for it, which it blocks, is pending.
        status = Path(f"/proc/{collector}/status")
        eventually(lambda: "SigPnd:\t0000000001000000" in status.read_text())
        resource.prlimit(collector, resource.RLIMIT_FSIZE, limits)
        eventually(lambda: query("SELECT count(*) FROM runs") == [(10000,)])
        process.communicate()
    assert_exact([steps], 10000, 500)


@pytest.mark.parametrize("mode", ["500", "000"])
def test_a_spool_that_becomes_unwritable_costs_events_but_not_the_job(job, way, mode):
    def steps(command):
        return [
            *job,
            "work=10",
            f"sh={command} {mode} {SPOOL}",
            f"work={RUNS}",
            f"sh={command} 700 {SPOOL}",
        ]

    run_unharmed([*AS_USER, *way], *steps("chmod"), bare=steps("true"))
    assert_loss_is_counted(RUNS + 10)


def test_an_unwritable_place_for_the_spool_does_not_keep_the_job_from_running(job, way):
    Path("scratch").mkdir(mode=0o500)
    result = run_unharmed([*AS_USER, "env", "GRAPHBLOAT_SPOOL=scratch", *way], *job, "work=10")
    assert "not recording: cannot make a spool in scratch: Permission denied" in result.stderr
    assert graphbloat("check").returncode == 2


@pytest.mark.parametrize("later", [[], ["exec", "work=10"]], ids=["alone", "then-another"])
def test_a_deleted_spool_is_not_clean(job, way, later):
    with adopting_orphans():
        run_unharmed(way, *job, "work=10", f"sh=rm -rf {SPOOL}", f"work={RUNS}", *later)
        assert graphbloat("check").returncode == 3
    document = report()
    assert "data-missing" in reasons(document) and "job-killed" not in reasons(document)
    assert files() == ["graphbloat.db"]


def test_a_spool_that_is_deleted_with_its_collector_dead_is_not_clean(steps, way):
    words = [*way, steps, "work=10", "pause", "exec", "work=10"]
    with adopting_orphans(), started(*words) as process:
        await_pause(process)
        os.kill(collector_of(process), signal.SIGKILL)
        shutil.rmtree(SPOOL)
        process.communicate()
    assert "data-missing" in reasons(report())


def test_files_cleaned_out_of_a_spool_that_is_being_read_lose_nothing_unnoticed(steps, way):
    with started(*way, steps, "work=10", "pause", "sh=sleep 0.3", "grow=100") as process:
        await_pause(process)
        eventually(lambda: report()["totals"]["runs"] == 10)
        for path in SPOOL.glob("*-*"):
            path.unlink()
        process.communicate()
    assert_exact([steps], 110, 100)


@pytest.mark.parametrize(("count", "reason"), [(2, "events-dropped"), (3, "data-missing")])
def test_a_child_that_cannot_reach_the_spool_is_missed(way, habits, count, reason):
    script = f"ulimit -n 64; exec {habits} runs_out_of_descriptors {count}"
    assert execute(*way, "sh", "-c", script).returncode == 0
    assert reasons(report()) == [reason]
