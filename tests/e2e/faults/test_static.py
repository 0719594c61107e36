"""A static or setuid program: it runs, with a warning that says which, and hides no runtime."""

import os
import re
import shutil
from pathlib import Path

import pytest
from fault_checks import NOBODY, assert_exact, await_pause
from harness import (
    GRAPHBLOAT,
    PROGRAMS,
    ROOT,
    eventually,
    execute,
    graphbloat,
    reasons,
    report,
    started,
    watch,
    write,
)


@pytest.fixture(scope="session")
def static(tmp_path_factory):
    """A folder of programs that run their argument in a shell."""
    folder = tmp_path_factory.mktemp("static")
    builds = {
        "fixed": ["-static", "-s"],
        "movable": ["-static-pie", "-fPIE"],
        "launcher": ["-static", "-DONLY_A_LAUNCHER"],
    }
    for name, flags in builds.items():
        source = PROGRAMS / "embedded_runtime.c"
        result = execute("cc", source, f"-I{ROOT}/probes/include", *flags, "-o", folder / name)
        assert result.returncode == 0, result.stderr
    return folder


def warning_of(result):
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("graphbloat: warn")]
    return line


def script(name, first_line):
    write(name, first_line + "\n").chmod(0o755)
    return f"./{name}"


@pytest.mark.parametrize("name", ["fixed", "movable"])
def test_a_static_program_runs_and_its_children_are_watched(static, job, name):
    child = " ".join(map(str, job))
    result = graphbloat("run", "--quiet", "--check", static / name, f"{child} work=10")
    assert (result.returncode, result.stdout) == (3, "sum 10\n")
    assert f"cannot watch {static / name}: it is statically linked" in warning_of(result)
    assert (report()["totals"]["runs"], set(reasons(report()))) == (10, {"unobserved"})
    assert graphbloat("run", static / name, f"{child} grow=100; exit 7").returncode == 7
    assert (report()["verdict"], report()["totals"]["runs"]) == ("bloat", 100)


def test_a_static_launcher_leaves_the_verdict_to_its_children(static, steps):
    result = graphbloat("run", "--quiet", "--check", static / "launcher", f"{steps} work=10")
    assert (result.returncode, report()["verdict"]) == (0, "clean")
    assert "it is statically linked" in warning_of(result)
    assert reasons(watch(static / "launcher", "true")[1]) == ["no-runtime"]


def test_it_is_found_as_the_shell_would_find_it(static):
    write("first/fixed", "not executable")
    Path("second/fixed").mkdir(parents=True)
    result, _ = watch("fixed", env={"PATH": f"first:missing:second:{static}"})
    assert "cannot watch fixed: it is statically linked" in warning_of(result)
    shutil.copy("/bin/true", "fixed")
    assert "warning" not in watch("fixed", env={"PATH": f":{static}"})[0].stderr


@pytest.mark.parametrize(
    "line",
    ["#!{}/fixed true", "#! \t{}/fixed\ttrue ", "#!/usr/bin/env -S A=b fixed true", "#!./inner"],
)
def test_it_is_found_behind_a_script(static, line):
    script("inner", f"#!{static}/fixed true")
    path = f"{static}:{os.environ['PATH']}"
    result, document = watch(script("outer", line.format(static)), env={"PATH": path})
    assert f"./outer: its interpreter {static}/fixed is statically linked" in warning_of(result)
    assert "unobserved" in reasons(document)


def privileged(bit):
    """A command that becomes another user or group. Only root can make one; others borrow one."""
    if os.getuid() != 0:
        return {0o4000: ["su", "--version"], 0o2000: ["chage", "--help"]}[bit]
    shutil.copy("/bin/echo", "program")
    os.chown("program", NOBODY, NOBODY)
    os.chmod("program", bit | 0o755)
    return ["./program", "result"]


@pytest.mark.parametrize(("bit", "word"), [(0o4000, "setuid"), (0o2000, "setgid")])
def test_a_privileged_program_is_warned_of_just_when_the_probe_is_kept_out(bit, word):
    """The dynamic linker says whether it heeds LD_PRELOAD: it ignores LD_SHOW_AUXV with it."""
    command = privileged(bit)
    for before in [], ["setpriv", "--no-new-privs"]:
        shown = execute(*before, "env", "LD_SHOW_AUXV=1", *command).stdout
        result = execute(*before, GRAPHBLOAT, "run", *command)
        assert (result.returncode, result.stdout) == (0, execute(*command).stdout)
        is_kept_out = "AT_SECURE" not in shown
        assert (f"{command[0]}: it is {word}" in result.stderr) == is_kept_out
        assert ("unobserved" in reasons(report())) == is_kept_out


def test_programs_that_only_look_unwatchable_get_no_warning(steps):
    shutil.copy(steps, "mine")
    os.chmod("mine", 0o6755)
    (loader,) = re.findall(r"interpreter: (.*)\]", execute("readelf", "-l", steps).stdout)
    os.chmod(script("script", f'#!/bin/sh\nexec {steps} "$@"'), 0o6755)
    for command in ["./mine"], [loader, steps], ["./script"], [script("bare", f'{steps} "$@"')]:
        result = graphbloat("run", "--quiet", "--check", *command, "work=10")
        assert (result.returncode, result.stderr) == (0, ""), command


def test_a_static_child_with_a_runtime_inside_is_noticed(static, steps):
    command = f"{steps} work=10; {static}/fixed '{steps} pause'; exit 0"
    with started(GRAPHBLOAT, "run", "sh", "-c", command) as wrapper:
        await_pause(wrapper)
        eventually(lambda: "unobserved" in reasons(report()))
        assert "(fixed) has a runtime but is statically linked" in wrapper.communicate()[1]
    assert report()["verdict"] == "inconclusive"


def test_a_static_tool_within_a_job_is_no_reason_to_doubt(static, steps):
    watch("sh", "-c", f"{static}/launcher '{steps} grow=100; sleep 0.7'; exit 0")
    assert_exact([steps], 100, 100)
