"""A damaged spool or capture: a clear error or an inconclusive verdict, and no crash."""

import contextlib
import os
import random
import shutil
import signal
from pathlib import Path

import pytest
from fault_checks import (
    SPOOL,
    WAYS,
    adopting_orphans,
    await_pause,
    children_of,
    collector_of,
    resume,
)
from harness import (
    alter,
    assert_refused,
    eventually,
    graphbloat,
    query,
    reasons,
    report,
    started,
    watch,
)


@pytest.fixture(scope="module")
def uncollected(steps, tmp_path_factory):
    """The folder of a healthy job that ended well, whose two segments nobody has read."""
    folder = tmp_path_factory.mktemp("uncollected")
    words = [*WAYS["wrapped"], "sh", "-c", f"echo paused; read line; {steps} work=16000"]
    with contextlib.chdir(folder), adopting_orphans(), started(*words) as wrapper:
        await_pause(wrapper)
        collector = collector_of(wrapper)
        os.kill(collector, signal.SIGSTOP)
        resume(wrapper)
        assert wrapper.stdout.readline() == "sum 16000\n"
        # The wrapper notes the job's end, and then waits for the collector in a futex.
        eventually(
            lambda: (
                children_of(wrapper.pid) == [collector]
                and "futex" in Path(f"/proc/{wrapper.pid}/wchan").read_text()
            )
        )
        wrapper.kill()
        os.kill(collector, signal.SIGKILL)
    return folder


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def replace(path, make):
    path.unlink()
    make(path)


HARMS = {
    "deleted": Path.unlink,
    "emptied": lambda path: os.truncate(path, 0),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "noise": lambda path: overwrite(path, 0, random.Random(1).randbytes(4096)),
    "zeros": lambda path: overwrite(path, 0, bytes(72 * 64)),
    "pipe": lambda path: replace(path, os.mkfifo),
    "folder": lambda path: replace(path, os.mkdir),
}


def test_the_spool_that_these_tests_damage_is_clean_when_whole(uncollected):
    shutil.copytree(uncollected, ".", dirs_exist_ok=True)
    assert (report()["verdict"], report()["totals"]["runs"]) == ("clean", 16000)


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("pattern", ["job", "*.stream", "*.0", "*.1"])
def test_a_spool_with_any_file_damaged_never_passes(uncollected, pattern, harm):
    shutil.copytree(uncollected, ".", dirs_exist_ok=True)
    (path,) = SPOOL.glob(pattern)
    HARMS[harm](path)
    assert graphbloat("check").returncode == 3
    assert {"data-missing", "unfinished"} & set(reasons(report()))


def test_a_capture_with_any_page_wiped_or_rows_deleted_never_passes(habits):
    watch(habits, "healthy", 2000)
    whole = Path("graphbloat.db").read_bytes()
    for start in range(0, len(whole), 4096):
        Path("damaged.db").write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        assert graphbloat("check", "damaged.db").returncode in (2, 3), start
    for change in ("graphs SET unit = 'nodez'", "births SET position = 7", "job SET digest = 1"):
        Path("damaged.db").write_bytes(whole)
        alter("damaged.db", f"UPDATE {change}")
        assert graphbloat("check", "damaged.db").returncode == 3, change
    alter("graphbloat.db", "CREATE INDEX mine ON runs (execute_ns); CREATE TABLE notes (a); VACUUM")
    assert graphbloat("check").returncode == 0
    for table in ("runs", "births", "graphs", "signatures", "stacks", "frames", "processes", "job"):
        Path("damaged.db").write_bytes(whole)
        alter("damaged.db", f"DELETE FROM {table}")
        assert graphbloat("check", "--format=html", "damaged.db").returncode == 3, table


DAMAGE = {
    "No such file": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 4096),
    "cut short, at 50": lambda path: os.truncate(path, 50),
    "not a graphbloat capture": lambda path: path.write_text("text"),
    "is not a graphbloat": lambda path: alter(path, "PRAGMA application_id = 0"),
    "newer version": lambda path: alter(path, "PRAGMA user_version = 999"),
    "damaged": lambda path: alter(path, "DROP TABLE job"),
}


@pytest.mark.parametrize("subcommand", ["report", "check", "collect"])
@pytest.mark.parametrize("cause", DAMAGE)
def test_an_unreadable_capture_gets_its_cause(subcommand, cause):
    watch("true")
    DAMAGE[cause](Path("graphbloat.db"))
    assert_refused(graphbloat(subcommand), 2, "graphbloat.db", cause)


def test_a_spool_that_names_a_pipe_as_a_program_does_not_hang_its_reader(uncollected, steps):
    shutil.copytree(uncollected, ".", dirs_exist_ok=True)
    os.mkfifo("pipe")
    (path,) = SPOOL.glob("*.0")
    name = os.fsencode(steps)
    path.write_bytes(path.read_bytes().replace(name, b".".ljust(len(name) - 4, b"/") + b"pipe"))
    assert report()["totals"]["runs"] == 16000
    assert query("SELECT count(*) > 0 FROM frames WHERE module LIKE '%/pipe'") == [(1,)]
