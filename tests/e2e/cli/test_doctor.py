"""graphbloat doctor."""

import re
import sys
from pathlib import Path

import pytest
from harness import assert_refused, graphbloat, write

TITLES = ["TensorFlow sessions", "tf.function", "PyTorch autograd", "torch.compile", "JAX"]


def states(result):
    rows = [re.split(r"\s{2,}", line) for line in result.stdout.splitlines()]
    return {row[0]: row[-1] for row in rows if row[0] in TITLES}


@pytest.mark.wheel
def test_every_framework_of_the_wheels_is_observed(python):
    result = graphbloat("doctor", python)
    assert states(result) == dict.fromkeys(TITLES, "observed"), result.stdout
    assert re.search(r"^PyTorch autograd +2\.\d+\.\d+", result.stdout, re.MULTILINE)
    assert (result.returncode, result.stderr) == (0, "")


def test_an_interpreter_with_no_framework_leaves_no_file():
    result = graphbloat("doctor", sys.executable, env={"TMPDIR": Path.cwd()})
    assert (result.returncode, states(result)) == (3, dict.fromkeys(TITLES, "not installed"))
    assert "has no framework" in result.stdout
    assert list(Path.cwd().iterdir()) == []


def test_frameworks_that_are_unseen_broken_or_harmed_get_their_remedies():
    write("site/jax.py", 'raise ImportError("no jaxlib \\x1b[2J")')
    write("site/torch.py", "from unittest.mock import Mock\n__version__ = '9.9'\nones = Mock()")
    write(
        "site/tensorflow.py", "import os\nos._exit(5 if 'GRAPHBLOAT_TICKET' in os.environ else 0)"
    )
    result = graphbloat("doctor", sys.executable, env={"PYTHONPATH": "site"})
    assert list(states(result).values()) == [
        "fails under graphbloat",
        "fails under graphbloat",
        "not observed",
        "not in this version",
        "broken, even without graphbloat",
    ]
    assert "ImportError: no jaxlib" in result.stdout and "\x1b" not in result.stdout
    assert "fix: install a recent PyTorch" in result.stdout
    assert result.returncode == 3


def test_a_missing_or_broken_interpreter_is_refused():
    assert_refused(graphbloat("doctor", "./absent"), 2, "./absent", "No such file")
    broken = write("python", "#!/bin/sh\necho 'no libpython' >&2\nexit 127\n")
    assert_refused(graphbloat("doctor", broken), 2, "Permission denied")
    broken.chmod(0o755)
    assert_refused(graphbloat("doctor", broken), 2, "not a working Python", "no libpython")
    assert_refused(graphbloat("doctor", "true"), 2, "not a working Python")
    assert_refused(graphbloat("doctor", "a", "b"), 2, "one interpreter")
    assert_refused(graphbloat("doctor", sys.executable, env={"TMPDIR": "absent"}), 2, "TMPDIR")
