"""Chooses the cause of a compile in JAX."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Mapping, Optional

from probes.jax.callee import Callee, code_of, definition, name_of
from probes.jax.libraries import ITS_FUNCTION, linearization_in
from probes.python.causes import difference
from probes.python.events import Cause, Change, Subject
from probes.python.signature import Signature

Settings = Mapping[str, Optional[str]]
FIELD = r"[^ .]+\.[^ ]+"  # a path such as config.step
OPTAX_FUNCTIONS = ("tx.init", "tx.update")  # as Flax's TrainState holds them


def new_function(callee: Callee) -> Cause:
    function = callee.functions[-1]
    file, line, _ = definition(function)
    name, location = name_of(function, callee.name), f"{os.path.basename(file)}:{line}"
    if linearization_in(function):
        subject = Subject(scope="jitted")
        return Cause(
            Change.FUNCTION, "new-linearization", name, subject, linearization_in(function)
        )
    if callee.parameter:
        subject = Subject(callee.parameter, "argument")
        return Cause(Change.FUNCTION, "new-function-argument", callee.name, subject, location)
    if f"{os.sep}keras{os.sep}" in file and not callee.operation:
        code, name = "model-recompiled", callee.name
    elif callee.library_entry:
        return Cause(Change.FUNCTION, "library-recompiles", callee.library_entry)
    elif callee.operation:
        code = "eager-control-flow"
    elif getattr(function, "__code__", None) is code_of(function):
        code = "new-function"
    else:
        code = "new-wrapper"
    return Cause(Change.FUNCTION, code, name, Subject(callee.operation), location)


def specialized(cause: Cause) -> Cause:
    """Some inputs have a fix, and so a code, of their own."""
    if cause.change is Change.VALUE and cause.function == "fori_loop":
        return cause._replace(code="loop-bound-changed")
    if cause.change is Change.VALUE and re.fullmatch(FIELD, cause.subject.name):
        return cause._replace(code="static-field-changed")
    if cause.change is Change.IDENTITY and cause.subject.name.endswith(OPTAX_FUNCTIONS):
        return cause._replace(code="new-optimizer")
    if cause.change is Change.IDENTITY and cause.detail in ("function", "partial", "method"):
        return cause._replace(code="new-function-argument", detail="")
    if cause.change is Change.VALUE and cause.detail.startswith("'"):
        return cause._replace(code="string-changed")
    return cause


def under_equinox(cause: Cause, callee: Callee) -> Cause:
    """The function is one more leaf to Equinox. A Python number in a field is static too."""
    function = callee.arguments[ITS_FUNCTION]
    if cause.subject.name == ITS_FUNCTION:
        return new_function(Callee(callee.name, [function], {}, set()))
    if cause.subject.name.startswith(ITS_FUNCTION):
        name = cause.subject.name.replace(ITS_FUNCTION, "self", 1)
        cause = cause._replace(subject=Subject(name, "attribute"))
    is_number = cause.change is Change.VALUE and not cause.detail.startswith("'")
    return cause._replace(code="non-array-changed") if is_number else specialized(cause)


def changed_setting(callee: Callee, before: Settings, now: Settings) -> Cause:
    for name, value in now.items():
        if before.get(name, value) != value:
            detail = f"{before[name]} -> {value}"
            return Cause(Change.OTHER, "global-state-changed", callee.name, Subject(name), detail)
    return Cause(Change.OTHER, "unknown", callee.name)


def changed_input(callee: Callee, recent: Sequence[Signature]) -> Cause | None:
    cause = difference(callee.name, recent)
    if cause is None or not callee.functions:
        return cause
    return under_equinox(cause, callee) if callee.traces_only_arrays else specialized(cause)
