"""The recorder's events, as Python types. recorder/builds.h and spool/format.h explain them."""

from __future__ import annotations

import enum
import os
import types
from collections.abc import Sequence
from typing import NamedTuple

from probes.python import host

MAX_TEXT = 400


class Role(enum.IntEnum):
    FUNCTION = 0
    OP = 1
    INTERNAL = 2


class Change(enum.IntEnum):
    NONE = 0
    VALUE = 1
    SHAPE = 2
    DTYPE = 3
    IDENTITY = 4
    FUNCTION = 5
    OTHER = 6


class Fate(enum.IntEnum):
    DROPPED = 0
    LAST_ALLOWED = 1


class Fallback(enum.IntEnum):
    BREAK = 0
    SKIP = 1
    LIMIT = 2


class Subject(NamedTuple):
    """What a cause is about. The scopes are those of `subjects` in report/model/causes.c."""

    name: str = ""
    scope: str = ""


class Cause(NamedTuple):
    """Why a function was built again. report/model/causes.c has each code's sentence."""

    change: Change
    code: str
    function: str = ""
    subject: Subject = Subject()
    detail: str = ""


FIRST = Cause(Change.NONE, "")


def encoded(text: str) -> bytes:
    return text[:MAX_TEXT].replace("\0", " ").encode(errors="backslashreplace")


def texts_of(cause: Cause) -> tuple[bytes, ...]:
    texts = cause.code, cause.function, cause.subject.scope, cause.subject.name, cause.detail
    return tuple(map(encoded, texts))


def record_fallback(
    runtime: int,
    kind: Fallback,
    cause: Cause,
    caller: types.FrameType | None,
    traced: Sequence[tuple[str, str, int]] = (),
    number: int = 0,
) -> None:
    """`traced` has the file, function and line of frames inside `caller`, innermost first."""
    lines = tuple((os.fsencode(file), encoded(name), line or 0) for file, name, line in traced)
    host.fallback(runtime, caller, lines, kind, number, texts_of(cause))


def record_build(
    runtime: int,
    site: int,
    name: str,
    *,
    code: object,
    cache: int,
    cause: Cause,
    time_ns: int,
    role: Role = Role.FUNCTION,
    occasion: int = 0,
    held: int = 0,
) -> int:
    """`code` is anything hashable. Returns the build's number."""
    return host.build(
        runtime,
        site,
        encoded(name),
        hash(code),
        cache,
        occasion,
        role,
        cause.change,
        texts_of(cause),
        held,
        time_ns,
    )
