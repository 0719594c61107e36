"""In a shared folder the spool is private, and nothing is written through another user's name."""

import os
import sqlite3
import stat
from pathlib import Path

import pytest
from fault_checks import NOBODY, WAYS, await_pause, files
from harness import assert_refused, compile_program, execute, graphbloat, report, started, watch

CAPTURE = "shared/job.db"


@pytest.fixture(autouse=True)
def shared(in_empty_folder):
    Path("shared").mkdir()
    Path("shared").chmod(0o1777)
    Path("private").mkdir(mode=0o700)
    Path("private/notes").write_text("mine")


@pytest.fixture(scope="session")
def other_owner(tmp_path_factory):
    path = tmp_path_factory.mktemp("owner") / "other_owner.so"
    return compile_program("other_owner.c", path, "-shared", "-fPIC")


@pytest.fixture
def give_away(request, monkeypatch):
    """Makes a name another user's: really as root, and otherwise as the command sees it."""
    if os.getuid() == 0:
        return lambda path: os.lchown(path, NOBODY, NOBODY)
    monkeypatch.setenv("LD_PRELOAD", str(request.getfixturevalue("other_owner")))
    return lambda path: os.utime(path, (0, 0), follow_symlinks=False)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize("place", ["", "shared"])
def test_a_spool_is_private_whatever_the_umask(steps, way, place):
    names = {"GRAPHBLOAT_OUTPUT": CAPTURE, "GRAPHBLOAT_SPOOL": place}
    with started(*way, steps, "work=10", "pause", env=names, umask=0) as process:
        await_pause(process)
        spool = Path(CAPTURE + ".spool")
        assert stat.S_IMODE(spool.stat().st_mode) == 0o700
        assert [stat.S_IMODE(path.stat().st_mode) for path in spool.iterdir()] == [0o600] * 3
        process.communicate()
    assert os.listdir("shared") == ["job.db"]


@pytest.mark.parametrize("target", ["notes", "missing", "empty", "graphbloat-XXXXXX", "other.db"])
@pytest.mark.parametrize("suffix", ["", ".old", ".spool", "-journal", "-wal"])
def test_another_users_link_at_any_of_a_captures_names_is_refused(give_away, suffix, target):
    for folder in ("empty", "graphbloat-XXXXXX"):
        Path("private", folder).mkdir(mode=0o700)
    graphbloat("run", "-o", "private/other.db", "true")
    if suffix:
        Path(CAPTURE).write_bytes(Path("private/other.db").read_bytes())
    link = Path(CAPTURE + suffix)
    link.symlink_to(Path("private", target).resolve())
    give_away(link)
    before = contents(".")
    assert_refused(graphbloat("run", "-o", CAPTURE, "touch", "ran"), 125, str(link))
    graphbloat("collect", CAPTURE)
    assert contents(".") == before


@pytest.mark.parametrize("kind", ["link", "dangling link", "link behind ours", "pipe"])
def test_a_report_is_not_written_to_what_another_user_planted(give_away, kind):
    watch("true")
    foreign = Path("shared/foreign" if kind == "link behind ours" else "shared/report")
    if kind == "pipe":
        os.mkfifo(foreign)
    else:
        foreign.symlink_to("../private/" + ("new" if kind == "dangling link" else "notes"))
    if kind == "link behind ours":
        Path("shared/report").symlink_to("foreign")
    give_away(foreign)
    before = contents(".")
    assert_refused(graphbloat("report", "-o", "shared/report"), 2, "another user's")
    assert_refused(graphbloat("run", "--html", "shared/report", "true"), 125, "another user's")
    assert contents(".") == before


def test_a_link_planted_while_the_job_runs_is_refused_at_its_end(give_away, steps):
    with started(*WAYS["wrapped"][:-1], "--json", "shared/report", steps, "pause") as wrapper:
        await_pause(wrapper)
        Path("shared/report").symlink_to("../private/notes")
        give_away("shared/report")
        assert "another user's link" in wrapper.communicate()[1]
    assert (wrapper.returncode, Path("private/notes").read_text()) == (125, "mine")


def test_our_own_link_to_a_report_is_followed():
    watch("true")
    Path("shared/report").symlink_to("../private/notes")
    assert graphbloat("report", "-o", "shared/report").returncode == 0
    assert Path("shared/report").is_symlink() and "verdict" in Path("private/notes").read_text()


def test_a_spool_that_others_can_write_to_is_refused():
    Path(CAPTURE + ".spool").mkdir()
    Path(CAPTURE + ".spool").chmod(0o777)
    assert_refused(graphbloat("run", "-o", CAPTURE, "true"), 125, "not a private folder")


def test_a_folder_of_our_own_is_not_taken_for_a_spool_and_deleted():
    Path("private/notes").rename("private/job")
    Path("graphbloat.db.spool").symlink_to("private")
    assert_refused(graphbloat("run", "true"), 125, "a link that graphbloat did not make")
    Path("graphbloat.db.spool").unlink()
    Path("private").rename("graphbloat.db.spool")
    assert_refused(graphbloat("run", "true"), 125, "graphbloat.db.spool")
    assert Path("graphbloat.db.spool/job").read_text() == "mine"


@pytest.mark.parametrize("suffix", ["-journal", "-wal"])
def test_a_users_file_with_the_name_of_a_journal_is_never_deleted(steps, suffix):
    diary = Path("graphbloat.db" + suffix)
    diary.write_text("Dear diary")
    assert_refused(graphbloat("run", "true"), 125, diary.name, "delete")
    assert diary.name in execute(*WAYS["preloaded"], steps, "work=1").stderr
    graphbloat("run", "-o", "other.db", "true")
    Path("other.db").rename("graphbloat.db")
    Path("link.db").symlink_to("graphbloat.db")
    for words in "report", "check", "collect", "report link.db", "diff link.db link.db":
        assert_refused(graphbloat(*words.split()), 2, diary.name)
    assert diary.read_text() == "Dear diary"


def test_a_capture_that_a_user_has_open_with_a_log_still_opens(steps):
    watch(steps, "work=10")
    database = sqlite3.connect("graphbloat.db")
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
    assert "graphbloat.db-wal" in files() and report()["verdict"] == "clean"
    database.close()


@pytest.mark.parametrize(
    "name", ["graphbloat.db", "graphbloat.db.old", "graphbloat.db.spool/notes"]
)
def test_a_file_that_is_no_capture_is_never_overwritten(name):
    watch("true")
    Path(name).parent.mkdir(mode=0o700, exist_ok=True)
    Path(name).write_text("mine")
    assert_refused(graphbloat("run", "true"), 125, name.partition("/")[0])
    assert Path(name).read_text() == "mine"
