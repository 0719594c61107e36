"""The command: exit statuses, the terminal, signals and bad input."""

import contextlib
import json
import os
import pty
import shutil
import signal
import socket
import sys
from pathlib import Path

import pytest
from harness import (
    BUILD,
    GRAPHBLOAT,
    assert_refused,
    eventually,
    execute,
    graphbloat,
    query,
    reasons,
    report,
    started,
    watch,
)


def test_wrapping_true_is_inconclusive():
    result, document = watch("true")
    assert (result.stdout, reasons(document)) == ("", ["no-runtime"])
    assert "verdict: inconclusive" in result.stderr


@pytest.mark.parametrize(
    ("script", "run", "gated", "check"),
    [
        ("{} healthy", 0, 0, 0),
        ("{} bloat", 0, 1, 1),
        ("true", 0, 3, 3),
        ("{} healthy; exit 7", 7, 7, 3),
        ("{} bloat; exit 7", 7, 7, 1),
        ("{} healthy; kill -TERM $$", 143, 143, 3),
    ],
)
def test_exit_statuses(habits, script, run, gated, check):
    command = ["sh", "-c", script.format(habits)]
    assert graphbloat("run", *command).returncode == run
    assert graphbloat("run", "--check", *command).returncode == gated
    assert graphbloat("check").returncode == check
    assert report()["job"]["exit_status"] == run


def test_json_is_the_same_from_every_command(habits):
    assert graphbloat("run", "--quiet", "--json", "run.json", habits, "bloat").stderr == ""
    assert graphbloat("check", "--format=json", "-o", "check.json").stdout == ""
    document = report()
    assert document == json.loads(Path("run.json").read_text())
    assert document == json.loads(Path("check.json").read_text())
    assert (document["schema"], document["suppressed"]) == (1, [])
    assert document["totals"].items() >= {"runs": 100, "nodes": 101, "dropped_events": 0}.items()


def test_input_descriptors_and_an_earlier_preload_reach_the_job():
    script = 'cat; echo "$LD_PRELOAD"; ls /proc/$$/fd'
    result, _ = watch("sh", "-c", script, input="typed\n", env={"LD_PRELOAD": "libm.so.6"})
    typed, preloads, *descriptors = result.stdout.splitlines()
    assert (typed, descriptors) == ("typed", ["0", "1", "2"])
    assert preloads == f"libm.so.6:{BUILD}/lib/libgraphbloat.so"


def test_ignored_and_blocked_signals_are_inherited_as_they_were():
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert (
        watch(*command, preexec_fn=prepare)[0].stdout
        == execute(*command, preexec_fn=prepare).stdout
    )


COUNT_SIGNALS = """import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR2])
print("ready", sys.stdin.isatty(), flush=True)
while signal.sigwaitinfo([signal.SIGINT, signal.SIGUSR2]).si_signo == signal.SIGINT:
    print("interrupted", flush=True)
"""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_to_the_wrapper_or_its_group_reaches_the_job_once(send):
    with started(
        GRAPHBLOAT, "run", sys.executable, "-c", COUNT_SIGNALS, start_new_session=True
    ) as wrapper:
        assert wrapper.stdout.readline() == "ready False\n"
        send(wrapper.pid, signal.SIGINT)
        assert wrapper.stdout.readline() == "interrupted\n"
        os.kill(wrapper.pid, signal.SIGUSR2)
        assert wrapper.stdout.read() == ""
    assert wrapper.returncode == 0


def on_terminal(command, typed=b"", after=b""):
    """Returns what the command shows, and its status. `typed` goes in once `after` has come out."""
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(command[0], command)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 4096):
            shown += chunk
            if typed and after in shown:
                os.write(terminal, typed)
                typed = b""
    os.close(terminal)
    return shown, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_the_job_has_the_terminal_and_control_c_still_gives_a_report(habits):
    script = f"test -t 0 && test -t 1 && exec {habits} waits_for_input"
    shown, status = on_terminal([GRAPHBLOAT, "run", "sh", "-c", script], b"\x03", after=b"grown")
    assert status == 128 + signal.SIGINT
    assert b"graph grows" in shown and b"killed by signal 2" in shown


def test_colour_is_only_for_a_terminal_that_wants_it(habits, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b" not in watch(habits, "bloat")[0].stderr + graphbloat("report").stdout
    assert b"\x1b[" in on_terminal([GRAPHBLOAT, "report"])[0]
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b" not in on_terminal([GRAPHBLOAT, "report"])[0]


def test_a_line_is_warned_of_once_while_the_job_runs(habits):
    with started(GRAPHBLOAT, "run", habits, "waits_for_input") as wrapper:
        assert "warning: graph grows in the loop at" in wrapper.stderr.readline()
        assert (report()["verdict"], reasons(report())) == ("bloat", ["unfinished"])
        wrapper.stdin.write("x")
        wrapper.stdin.flush()
        eventually(lambda: report()["totals"]["runs"] == 200)
        wrapper.stdin.close()
        assert "warning" not in wrapper.stderr.read()
    assert (wrapper.returncode, report()["reasons"]) == (0, [])


def test_an_earlier_capture_is_kept(habits):
    watch(habits, "bloat")
    watch(habits, "healthy")
    assert (report("graphbloat.db.old")["verdict"], report()["verdict"]) == ("bloat", "clean")


def test_names_expand():
    graphbloat("run", "-o", "%h-%r-100%%.db", "true", env={"RANK": 3})
    graphbloat("run", "true", env={"OMPI_COMM_WORLD_RANK": 5})
    assert set(os.listdir()) == {f"{socket.gethostname()}-3-100%.db", "graphbloat.5.db"}


def test_a_prefix_may_have_a_space(habits):
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, Path("my prefix", folder))
    assert execute("my prefix/bin/graphbloat", "run", "--check", habits, "bloat").returncode == 1


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("no-such-command", 127, "command not found"),
        ("./missing", 127, "No such file"),
        ("./plain", 126, "Permission denied"),
        ("./script", 127, "interpreter"),
    ],
)
def test_a_command_that_cannot_run_changes_no_file(command, status, cause):
    watch("true")
    Path("plain").write_text("")
    Path("script").write_text("#!/no/such/shell\n")
    Path("script").chmod(0o755)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert_refused(graphbloat("run", "--", command), status, command, cause)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "a command is needed"),
        ("frobnicate", 2, "unknown command 'frobnicate'"),
        ("run", 125, "needs a command"),
        ("run --frobnicate touch ran", 125, "unknown option '--frobnicate'"),
        ("run -o", 125, "'-o' needs a value"),
        ("run -o missing/job.db touch ran", 125, "missing/job.db: No such file"),
        ("run -o /proc/job.db touch ran", 125, "cannot write /proc/job.db"),
        ("run --json missing/job.json touch ran", 125, "missing/job.json: No such file"),
        ("run --json ./graphbloat.db touch ran", 125, "named for two things"),
        ("report -x", 2, "unknown option '-x'"),
        ("report --format yaml", 2, "unknown format 'yaml'"),
        ("check --frobnicate", 2, "unknown option"),
        ("collect a b", 2, "one capture"),
        ("diff a", 2, "two captures"),
        ("diff --format html a b", 2, "The formats are text, json, markdown."),
        ("run --strict touch ran", 125, "need --check"),
        ("run --finalize=0 touch ran", 125, "1 or more"),
        ("run --check --baseline base.json touch ran", 125, "--update"),
        ("check --baseline base.json", 2, "--update"),
        ("check --update", 2, "needs --baseline"),
        ("check --max-growth 5", 2, "needs --baseline"),
        ("check --max-nodes 1e3", 2, "whole number"),
        ("check --max-nodes 99999999999999999999", 2, "whole number"),
        ("check --baseline b --max-growth -1", 2, "percentage"),
        ("check --baseline b --max-growth 1,5", 2, "percentage"),
        ("check --baseline b -o ./b --update", 2, "which the gate uses"),
        ("check --ignore missing", 2, "ignore file missing: No such file"),
        ("report --baseline b --update", 2, "graphbloat check --update"),
    ],
)
def test_bad_usage_gets_one_line_and_runs_nothing(arguments, status, cause):
    assert_refused(graphbloat(*arguments.split()), status, cause)
    assert os.listdir() == []


def test_a_report_never_replaces_a_capture_and_a_failed_write_is_an_error():
    watch("true")
    assert_refused(graphbloat("report", "-o", "graphbloat.db"), 2, "it is a capture")
    assert_refused(graphbloat("report", "-o", "/dev/full"), 2, "No space left")
    assert query("SELECT is_complete FROM job") == [(1,)]


def test_a_report_replaces_an_earlier_one_whole_or_not_at_all_but_never_source(habits):
    watch(habits, "bloat")
    for name in ("train.py", "report.html"):
        Path(name).write_text("mine")
        Path(name).chmod(0o600)
    assert_refused(graphbloat("run", "--json", "train.py", "true"), 125, "source code")
    Path("link").symlink_to("train.py")
    assert_refused(graphbloat("report", "-o", "link"), 2, "source code")
    Path("link").unlink()
    write = f"{GRAPHBLOAT} report --format html -o report.html"
    assert_refused(execute("sh", "-c", f"ulimit -f 4; {write}"), 2, "File too large")
    assert [Path(name).read_text() for name in ("train.py", "report.html")] == ["mine", "mine"]
    assert execute("sh", "-c", write).returncode == 0
    assert (Path("report.html").stat().st_mode & 0o777, len(os.listdir())) == (0o600, 3)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGXCPU, signal.SIGRTMIN])
def test_any_signal_to_the_wrapper_is_the_jobs(number):
    with started(GRAPHBLOAT, "run", "sh", "-c", "ulimit -c 0; echo ready; exec cat") as wrapper:
        wrapper.stdout.readline()
        wrapper.send_signal(number)
        assert wrapper.wait() == 128 + number
    assert report()["job"]["signal"] == number


@pytest.mark.parametrize("words", ["", "run", "report", "check", "diff", "collect", "doctor"])
def test_help(words):
    result = graphbloat(*words.split(), "--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(f"usage: graphbloat {words}")


def test_the_version_is_in_the_capture():
    watch("true")
    assert (
        graphbloat("--version").stdout == f"graphbloat {query('SELECT version FROM job')[0][0]}\n"
    )
