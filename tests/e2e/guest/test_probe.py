"""The probe as a guest: exact under threads and processes, and harmless to its host."""

import errno
import os
import re
from pathlib import Path

import pytest
from fault_checks import files
from harness import (
    GRAPHBLOAT,
    PROBE,
    PROGRAMS,
    compile_program,
    errors,
    eventually,
    execute,
    graphbloat,
    marked,
    preload,
    reasons,
    report,
    started,
    watch,
)


def added():
    document = report()
    assert document["reasons"] == []
    (finding,) = errors(document)
    assert [finding["line"]] == marked(PROGRAMS / "habits.c", "BLOAT")
    return finding["added"]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_scripts_programs_share_one_capture(way, habits, shell):
    script = f"for i in 1 2 3 4; do {habits} bloat & done; wait; cd /; {habits} bloat; exit 0"
    assert execute(*way, shell, "-c", script).returncode == 0
    assert files() == ["graphbloat.db"]
    assert added() == 500
    assert report()["job"]["command"] == [shell, "-c", script]


def test_a_process_that_outlives_the_job_adds_to_its_capture(way, habits):
    assert execute(*way, habits, "daemonises").returncode == 0
    assert report()["verdict"] == "clean"
    Path("go").touch()
    eventually(lambda: report()["verdict"] == "bloat" and not report()["reasons"])
    assert added() == 100


def test_errno_descriptors_children_and_signals_are_untouched(way, habits):
    expected = f"errno {errno.EINTR}\ndescriptors +0\nchildren -1, signals 0\n"
    result = execute(*way, habits, "introspects")
    assert (result.stdout, result.stderr) == (expected, "")
    assert added() == 100


def test_a_job_that_adopts_orphans_does_not_wait_for_the_collector(way, habits):
    assert execute(*way, habits, "reaps_orphans").returncode == 0
    assert (files(), added()) == (["graphbloat.db"], 100)


@pytest.mark.parametrize("change", ["-i", "-u GRAPHBLOAT_TICKET GRAPHBLOAT_OUTPUT=other.db"])
def test_a_child_with_its_own_environment_is_noticed(habits, change):
    script = f"{habits} healthy; env {change} {habits} waits_for_input"
    with started(GRAPHBLOAT, "run", "sh", "-c", script) as wrapper:
        assert wrapper.stdout.readline() == "grown\n"
        eventually(lambda: "unobserved" in reasons(report()))
        wrapper.communicate()
    assert (report()["verdict"], reasons(report())) == ("inconclusive", ["unobserved"])


def test_the_collector_reading_a_runtimes_symbols_is_not_an_unwatched_process(habits):
    assert watch("sh", "-c", f"{habits} healthy; sleep 1.5")[1]["verdict"] == "clean"


def test_a_process_with_no_runtime_leaves_no_file():
    result = preload("sh", "-c", "ls; echo done")
    assert (result.returncode, result.stdout, result.stderr, files()) == (0, "done\n", "", [])


def test_the_probe_links_only_libc():
    needed = re.findall(r"NEEDED.*\[(.*)\]", execute("readelf", "-d", PROBE).stdout)
    assert needed == ["libdl.so.2", "libpthread.so.0", "libc.so.6"]  # all are parts of glibc


def test_an_event_at_a_known_site_makes_no_system_call(habits):
    def calls(count):
        strace = ["strace", "-o", "calls", "-e", "trace=!brk,clock_gettime"]
        assert graphbloat("run", "--", *strace, habits, "bloat", count).returncode == 0
        return len(Path("calls").read_text().splitlines())

    assert calls(2000) - calls(10) < 10  # miniflow itself maps a little more memory
    assert added() == 10


def test_a_hook_with_nothing_behind_it_says_so(habits):
    result = preload(habits, "looks_for_tensorflow")
    assert (result.returncode, result.stdout) == (0, "no graph\n")
    assert "TF_NewGraph was called, but no loaded library defines it" in result.stderr


def test_a_program_built_with_address_sanitizer_runs():
    program = compile_program("inlined.c", "program", "-g", "-fsanitize=address")
    assert watch(program)[1]["verdict"] == "bloat"


def test_with_no_wrapper_a_bad_output_is_said_once_and_the_job_goes_on(habits):
    Path("notes").write_text("mine")
    result = preload(habits, "bloat", env={"GRAPHBLOAT_OUTPUT": "notes"})
    assert (result.returncode, Path("notes").read_text(), files()) == (0, "mine", ["notes"])
    (line,) = result.stderr.splitlines()
    assert "not recording" in line and "not a graphbloat capture" in line


def test_the_spool_can_be_elsewhere(way, habits):
    Path("scratch").mkdir()
    result = execute(
        *way, "sh", "-c", f"{habits} bloat; ls scratch/*", env={"GRAPHBLOAT_SPOOL": "scratch"}
    )
    assert "job" in result.stdout.split()
    assert (files(), os.listdir("scratch"), added()) == (["graphbloat.db", "scratch"], [], 100)
