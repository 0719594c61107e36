"""`watch`: a block of the program, and its report."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import threading
from typing import Callable, ContextManager, Iterator

from graphbloat._command import Error, run
from graphbloat._probe import NESTED, Block, is_watching
from graphbloat._report import Report

beginning = threading.Lock()

# Holds while `watch` is at work. The pytest plugin uses it to step aside.
around_watch: Callable[[], ContextManager[object]] = contextlib.nullcontext


def begin(name: str) -> tuple[Block, str]:
    with beginning:
        if is_watching():
            raise Error(NESTED)
        capture = run("--start-block", str(os.getpid()), name)
        return Block(capture, makes_spool=False), capture


def status_of(failure: BaseException) -> int:
    return 0 if isinstance(failure, SystemExit) and failure.code in (0, None) else 1


@contextlib.contextmanager
def watch(output: str | os.PathLike[str] | None = None) -> Iterator[Report]:
    """Watches the body of a `with` statement, in every thread and in the processes that it starts.

    The report is filled in when the block ends, also by an exception. `output` names a file to keep
    the capture in, as `graphbloat run -o` does.
    """
    report, status = Report(), 0
    with around_watch():
        folder = tempfile.mkdtemp(prefix="graphbloat-") if output is None else ""
        name = f"{folder.replace('%', '%%')}/block.db" if output is None else os.fspath(output)
        owner = os.getpid()
        try:
            block, capture = begin(name)
            try:
                yield report
            except BaseException as failure:
                status = status_of(failure)
                raise
            finally:
                block.end(status)
                if os.getpid() == owner:
                    report._read_block(capture)
        finally:
            if (
                folder and os.getpid() == owner
            ):  # a child that was forked in the block comes here too
                shutil.rmtree(folder, ignore_errors=True)
