"""`pytest --graphbloat` and `@pytest.mark.graphbloat`. PYTEST_DONT_REWRITE

The hooks are in the style that every pytest since 6 accepts.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from typing import Any, Generator, Iterator

import pytest

from graphbloat import _block
from graphbloat._command import Error, gate_arguments, run
from graphbloat._probe import NESTED, Block, is_watching
from graphbloat._report import parse

MARK = (
    "graphbloat(**options): fail the test if its own work is bloat, or breaks these options of "
    "'graphbloat check', such as max_compiles=1. With ignore=True, do not watch it."
)


class Recording:
    """The blocks of one test. They have no collector, which would double what a test pays."""

    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="graphbloat-")
        self.owner = os.getpid()
        self.captures: list[str] = []
        self.used_captures: list[str] = []
        self.block: Block | None = None

    def begin(self) -> None:
        if is_watching():
            raise Error(NESTED)
        self.captures.append(f"{self.folder}/{len(self.captures)}.db")
        self.block = Block(self.captures[-1], makes_spool=True)

    def end(self) -> None:
        if self.block is not None and self.block.end():
            self.used_captures.append(self.captures[-1])
        self.block = None

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """What a test puts in a `watch` of its own is for the test to judge."""
        is_on = self.block is not None and os.getpid() == self.owner
        if is_on:
            self.end()
        try:
            yield
        finally:
            if is_on and _block.around_watch == self.paused:
                self.begin()


class Judgement:
    """What is known of a test's call until its report is made."""

    def __init__(self, options: dict[str, object] | None) -> None:
        self.options = options  # None unless the test is marked
        self.failure = ""
        self.doubt = ""

    def judge(self, recording: Recording, folder: str) -> None:
        # A mark's options are tried even if nothing was recorded, so that a mistake shows.
        captures = recording.used_captures or (recording.captures[:1] if self.options else [])
        if not captures:
            return
        arguments = [*gate_arguments(self.options or {}), *captures]
        report = parse(run("check", "--format=json", *arguments, folder=folder))
        doubts = [reason.message for reason in report.reasons if reason.code != "no-runtime"]
        if report.verdict == "bloat" or (doubts and self.options is not None):
            self.failure = run("check", *arguments, folder=folder)
        elif doubts:
            self.doubt = doubts[0]

    def give_up(self, cause: Exception) -> None:
        if self.options is not None:
            self.failure = f"graphbloat: {cause}"
        else:
            self.doubt = str(cause)


judgements: dict[pytest.Item, Judgement] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("graphbloat").addoption(
        "--graphbloat", action="store_true", help="fail each test whose own work bloats a graph"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", MARK)


def options_of(item: pytest.Item) -> dict[str, object] | None:
    """Those of the module, the class and the test together. The closest mark wins."""
    marks = [*item.iter_markers("graphbloat")]
    if any(mark.args for mark in marks):
        pytest.fail("the graphbloat mark takes only keywords, such as max_compiles=1", False)
    options = {name: value for mark in marks[::-1] for name, value in mark.kwargs.items()}
    return options if marks else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    options = options_of(item)
    is_wanted = item.config.getoption("graphbloat") if options is None else True
    if is_wanted and (options or {}).get("ignore") is not True:
        judgements[item] = Judgement(options)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    judgement, recording, outer = judgements.get(item), None, _block.around_watch
    if judgement is None:
        yield
        return
    try:
        recording = Recording()
        recording.begin()
        _block.around_watch = recording.paused
    except (Error, OSError) as cause:
        judgement.give_up(cause)
    outcome = yield
    _block.around_watch = outer
    if recording is None or os.getpid() != recording.owner:
        return
    try:
        recording.end()
        if outcome.excinfo is None and not judgement.failure:
            judgement.judge(recording, str(item.config.invocation_params.dir))
    except (Error, OSError) as cause:
        judgement.give_up(cause)
    finally:
        shutil.rmtree(recording.folder, ignore_errors=True)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: Any) -> Generator[None, Any, None]:
    """Failing here, and not in the call, leaves a test's own failure, skip or xfail in charge."""
    judgement = judgements.pop(item, None) if call.when == "teardown" else judgements.get(item)
    is_judged = judgement is not None and call.when == "call" and call.excinfo is None
    if is_judged and judgement is not None and judgement.failure:
        try:
            pytest.fail(judgement.failure, pytrace=False)
        except pytest.fail.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()
    outcome = yield
    if is_judged and judgement is not None and judgement.doubt:
        outcome.get_result().graphbloat_doubt = judgement.doubt  # xdist passes attributes on


def pytest_terminal_summary(terminalreporter: Any) -> None:
    passed = terminalreporter.stats.get("passed", [])
    doubted = [report for report in passed if hasattr(report, "graphbloat_doubt")]
    if doubted:
        terminalreporter.section("graphbloat could not judge these tests")
    for report in doubted:
        terminalreporter.line(f"{report.nodeid}: {report.graphbloat_doubt}")
