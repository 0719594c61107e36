"""The options and fixtures of the end-to-end tests. Each test runs in an empty folder."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from fault_checks import WAYS
from harness import BUILD, PACKAGES, PATIENCE, PROGRAMS, ROOT, compile_program


def pytest_addoption(parser):
    parser.addoption("--python", help="the interpreter to watch, instead of the pinned wheels'")
    parser.addoption("--libtensorflow", help="a prefix with TensorFlow's C library and headers")
    parser.addoption("--rewrite-docs", action="store_true", help="put real output in the manual")


def pytest_configure():
    """A shell starts background jobs with these ignored, which the tests would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def never_hangs():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hangs"))
    signal.alarm(PATIENCE)
    yield
    signal.alarm(0)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("GRAPHBLOAT_", "SLURM_")) or name.endswith(
            ("RANK", "WORLD_SIZE", "NO_COLOR")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TF_CPP_MIN_LOG_LEVEL", "3")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(BUILD / "cache"))  # one self-test serves every test


@pytest.fixture(scope="session")
def habits(tmp_path_factory):
    return compile_program("habits.c", tmp_path_factory.mktemp("habits") / "habits", "-g", "-O2")


@pytest.fixture(scope="session")
def python(pytestconfig):
    """An interpreter with the frameworks. If there is none, its tests fail."""
    chosen = pytestconfig.getoption("python") or BUILD / "venv/frameworks/bin/python"
    path = Path(pytestconfig.invocation_params.dir, chosen)
    assert path.exists(), f"{path} is missing: 'make test' installs it"
    return path


@pytest.fixture
def any_python(pytestconfig, request):
    """An interpreter that needs no framework: the chosen one, or else the tests' own."""
    return request.getfixturevalue("python") if pytestconfig.getoption("python") else sys.executable


@pytest.fixture
def package(in_empty_folder, monkeypatch):
    """Lets any Python import graphbloat from the clone."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src/python"))


@pytest.fixture
def binding(in_empty_folder, monkeypatch):
    """Installs miniflow_binding as a package, so that any Python can build graphs."""
    PACKAGES.mkdir(parents=True)
    shutil.copy(PROGRAMS / "miniflow_binding.py", PACKAGES)
    monkeypatch.setenv("PYTHONPATH", str(PACKAGES.resolve()))
    monkeypatch.setenv("MINIFLOW_LIBRARY", str(BUILD / "lib/libminiflow.so"))


@pytest.fixture(scope="session")
def steps(tmp_path_factory):
    return compile_program("steps.c", tmp_path_factory.mktemp("steps") / "steps", "-g", "-O2")


@pytest.fixture
def jobs(steps, in_empty_folder, monkeypatch):
    """The commands for one job in two languages. Its arguments are the steps that it takes."""
    monkeypatch.setenv("MINIFLOW_LIBRARY", str(BUILD / "lib/libminiflow.so"))
    return {"c": [steps], "python": [sys.executable, "-S", PROGRAMS / "steps.py"]}


@pytest.fixture(params=["c", "python"])
def job(request, jobs):
    return jobs[request.param]


@pytest.fixture(params=WAYS)
def way(request):
    """The words before a command that have it watched, with the wrapper and without."""
    return WAYS[request.param]
