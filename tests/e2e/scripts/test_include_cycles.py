"""scripts/include_cycles.py, which `make lint` runs."""

import sys

import pytest
from harness import ROOT, execute, write


def check(includes):
    for file, headers in includes.items():
        write(file, "".join(f'#include "{header}"\n' for header in headers.split()))
    return execute(sys.executable, ROOT / "scripts/include_cycles.py", "t")


def test_includes_that_flow_one_way_pass():
    result = check(
        {
            "t/main.c": "t/a/a.h t/b/b.h",
            "t/a/a.c": "t/a/a.h t/a/deep/d.h",
            "t/a/deep/d.h": "t/b/b.h",
        }
    )
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("includes", "cycle"),
    [
        (
            {"t/a.h": "t/b.h", "t/b.h": "t/c.h", "t/c.h": "t/a.h"},
            "t/a.h -> t/b.h -> t/c.h -> t/a.h",
        ),
        ({"t/a.h": "b.h", "t/b.h": "../t/a.h"}, "t/a.h -> t/b.h -> t/a.h"),
        ({"t/a/x.c": "t/b/y.h", "t/b/y.c": "t/a/x.h"}, "t/a/ -> t/b/ -> t/a/"),
        ({"t/a/deep/x.c": "t/b/y.h", "t/b/y.c": "t/a/x.h"}, "t/a/ -> t/b/ -> t/a/"),
        ({"t/a.c": "t/b/y.h", "t/b/y.c": "t/a.h"}, "t/* -> t/b/ -> t/*"),
    ],
    ids=["files", "relative names", "folders", "through a subfolder", "folder and subfolder"],
)
def test_a_cycle_fails_once_with_the_includes_that_close_it(includes, cycle):
    result = check(includes)
    first, *steps = result.stdout.splitlines()
    assert (result.returncode, first) == (1, f"include cycle: {cycle}")
    assert [step.split()[0] for step in steps] == [f"{file}:1" for file in includes]


def test_a_missing_folder_is_an_error_and_not_a_pass():
    assert check({}).returncode == 2
