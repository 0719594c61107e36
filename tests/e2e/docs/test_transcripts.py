"""The manual's scripts, commands and fixes print what the manual says, times apart."""

import os
import re
import socket
from pathlib import Path

import pytest
from harness import BUILD, GRAPHBLOAT, ROOT
from manual_pages import PAGES, name_of
from transcripts import follow, rewritten

IMPORTS_FRAMEWORK = re.compile(r"^import (torch|jax|tensorflow)", re.MULTILINE)


def case_for(page):
    """Counts are those of the pinned wheels, so older frameworks are not held to them."""
    marks = [pytest.mark.wheel] if IMPORTS_FRAMEWORK.search(page.read_text()) else []
    return pytest.param(page, id=name_of(page), marks=marks)


@pytest.fixture
def torchrun_on_loopback(monkeypatch):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PET_MASTER_PORT", str(listener.getsockname()[1]))
    monkeypatch.setenv("PET_MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("PET_LOCAL_ADDR", "127.0.0.1")


@pytest.mark.usefixtures("torchrun_on_loopback", "package")
@pytest.mark.parametrize("page", [case_for(p) for p in PAGES if "```console" in p.read_text()])
def test_a_page_shows_what_its_commands_print(page, request, monkeypatch):
    monkeypatch.setenv("PATH", str(GRAPHBLOAT.parent), prepend=os.pathsep)
    if request.node.get_closest_marker("wheel"):
        monkeypatch.setenv("PATH", str(request.getfixturevalue("python").parent), os.pathsep)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    Path("build").symlink_to(BUILD)
    Path("probes").symlink_to(ROOT / "probes")

    text = page.read_text()
    transcripts = follow(text)
    assert transcripts
    real = rewritten(text, transcripts)
    if request.config.getoption("rewrite_docs"):
        page.write_text(real)
    assert page.read_text() == real, "if the change is meant, run this test with --rewrite-docs"


def test_a_wrong_count_is_rewritten_and_a_different_time_is_not():
    page = "```text\n# a.txt\n2 nodes\n```\n```diff\n-2 nodes\n+3 nodes in 5 ms\n```\n"
    console = "```console\n$ tail -n 1 a.txt\n{}\n```\n"
    for shown, wanted in [("3 nodes in 1.2 s",) * 2, ("2 nodes in 5 ms", "3 nodes in 5 ms")]:
        text = page + console.format(shown)
        assert rewritten(text, follow(text)) == page + console.format(wanted)
