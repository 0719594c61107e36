"""A report, as the command's JSON gives it. Nothing here knows the fields or judges them."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Iterator, Mapping

from graphbloat._command import Error, gate_arguments, run


class Fields(Mapping[str, Any]):
    """A JSON object. Its fields are attributes and keys, and hide a method of the same name."""

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"no field '{name}'. The fields are: {', '.join(vars(self))}")

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and vars(self) == dict(other)

    def __repr__(self) -> str:
        return repr(vars(self))


def parse(text: str) -> Fields:
    fields: Fields = json.loads(text, object_hook=Fields)
    return fields


class Report:
    """The verdict and the findings of a block or of captures.

    Each field of `graphbloat report --format json` is an attribute, and `str(report)` is the text
    report. Get one from `watch` or `load`.
    """

    def __init__(self) -> None:
        self._fields: Fields | None = None
        self._obstacle = "the report is not ready until its block has ended"
        self._paths: list[str] = []
        self._contents: bytes | None = None  # of a block's capture, whose file may go or change

    def _read(self, *paths: str) -> None:
        self._paths = [os.path.abspath(path) for path in paths]
        self._fields = parse(run("report", "--format=json", *self._paths))

    def _read_block(self, capture: str) -> None:
        """A failure waits until the report is used, so as not to hide the block's exception."""
        try:
            self._read(capture)
            self._contents = Path(capture).read_bytes()
        except (Error, OSError) as failure:
            self._fields, self._obstacle = None, str(failure)

    def _require_fields(self) -> Fields:
        if self._fields is None:
            raise Error(self._obstacle)
        return self._fields

    @contextlib.contextmanager
    def _captures(self) -> Iterator[list[str]]:
        self._require_fields()
        if self._contents is None:
            yield self._paths
            return
        with tempfile.NamedTemporaryFile(prefix="graphbloat-", suffix=".db") as copy:
            copy.write(self._contents)
            copy.flush()
            yield [copy.name]

    def check(self, **options: object) -> None:
        """Raises AssertionError, with the text report, wherever `graphbloat check` would fail.

        The options are that command's: `max_memory="2GiB"` is `--max-memory 2GiB`, and
        `strict=True` is `--strict`.
        """
        __tracebackhide__ = True  # for pytest
        arguments = gate_arguments(options)
        with self._captures() as captures:
            # The verdict is read, since every exit status is 0 to a process that ignores SIGCHLD.
            if parse(run("check", "--format=json", *arguments, *captures)).verdict != "clean":
                raise AssertionError(run("check", *arguments, *captures))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._require_fields(), name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(self._fields or ())]

    def __str__(self) -> str:
        with self._captures() as captures:
            return run("report", *captures)

    def __repr__(self) -> str:
        return f"<graphbloat.Report: {self.verdict if self._fields else self._obstacle}>"

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        """How IPython shows it."""
        printer.text(str(self).rstrip() if self._fields else repr(self))


def load(capture: str | os.PathLike[str], *more: str | os.PathLike[str]) -> Report:
    """Returns the report of a capture, or of several taken together."""
    report = Report()
    report._read(*(os.fspath(path) for path in (capture, *more)))
    return report
