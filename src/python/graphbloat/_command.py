"""Finds the graphbloat command and its probe, and runs the command."""

from __future__ import annotations

import functools
import os
import shutil
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen  # by name, since a test may be mocking the module
from typing import NamedTuple

PROBE = "libgraphbloat.so"
GATE_STATUSES = (0, 1, 3)  # clean, bloat and inconclusive


class Error(RuntimeError):
    """graphbloat cannot do what was asked. The message says why."""


class Installation(NamedTuple):
    command: Path
    probe: Path


@functools.lru_cache(maxsize=None)
def installation() -> Installation:
    package = Path(__file__).absolute().parent
    prefixes = [
        package / "..",  # pip install --target
        package / "../../../..",  # PREFIX/lib/pythonX.Y/site-packages
        package / "../../../build",  # a clone
    ]
    commands = [prefix / "bin/graphbloat" for prefix in prefixes]
    for command in [*commands, Path(shutil.which("graphbloat") or commands[0])]:
        prefix = command.resolve().parent.parent
        for probe in (prefix / "libexec" / PROBE, prefix / "lib" / PROBE):
            if command.is_file() and probe.is_file():
                return Installation(command.resolve(), probe)
    raise Error(
        f"cannot find the graphbloat command beside {package} or on PATH: install graphbloat again"
    )


def run(*arguments: str, folder: str | None = None) -> str:
    """Returns the output. A gate that does not pass is no Error."""
    words = [str(installation().command), *arguments]
    with Popen(words, cwd=folder, stdin=DEVNULL, stdout=PIPE, stderr=PIPE) as command:
        output, complaint = (
            text.decode(errors="surrogateescape") for text in command.communicate()
        )
    if command.returncode not in GATE_STATUSES or not output:
        reason = complaint.strip().replace("graphbloat: ", "", 1)
        raise Error(reason or f"the graphbloat command ended with status {command.returncode}")
    return output


def gate_arguments(options: dict[str, object]) -> list[str]:
    """Turns max_memory="2GiB" into --max-memory=2GiB, and strict=True into --strict."""
    arguments = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            arguments.append(flag)
        elif value is not None and value is not False:
            arguments.append(
                f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
            )
    return arguments
