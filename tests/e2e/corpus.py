"""Runs the programs of tests/corpus so that nothing tells their verdicts."""

import json
import re
import shutil
from types import SimpleNamespace

from harness import PACKAGES, PROGRAMS, ROOT, write


def corpus(pattern):
    paths = sorted((ROOT / "tests/corpus").glob(pattern + ".py"))
    assert paths, f"the corpus has no {pattern}.py"
    return paths


def disguised(texts):
    """Writes each program with a neutral name and no marks."""
    return [
        write(f"job{n}.py", re.sub("  # (BLOAT|CALLER|NOTE).*", "", text))
        for n, text in enumerate(texts)
    ]


def counter(name):
    """Installs a program that forks as a package, so that its loop is not taken for the user's."""
    PACKAGES.mkdir(parents=True, exist_ok=True)
    shutil.copy(PROGRAMS / "forking.py", PACKAGES)
    return shutil.copy(PROGRAMS / name, PACKAGES)


def account_of(program):
    """What the counter has left beside it."""
    return SimpleNamespace(**json.loads(program.with_suffix(".json").read_text()))
