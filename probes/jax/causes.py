"""Chooses the cause of a compile in JAX."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from probes.jax.callee import Callee, code_of, definition, name_of
from probes.python.causes import difference
from probes.python.events import Cause, Change, Subject
from probes.python.signature import Signature

FIELD = r"[^ .]+\.[^ ]+"  # a path such as config.step
OPTAX_FUNCTIONS = ("tx.init", "tx.update")  # as Flax's TrainState holds them


def new_function(callee: Callee) -> Cause:
    function = callee.functions[-1]
    file, line, _ = definition(function)
    name, location = name_of(function, callee.name), f"{os.path.basename(file)}:{line}"
    if callee.operation:
        code = "eager-control-flow"
    elif f"{os.sep}keras{os.sep}" in file:
        code, name = "model-recompiled", callee.name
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
    return cause


def changed_input(callee: Callee, recent: Sequence[Signature]) -> Cause:
    cause = difference(callee.name, recent) or Cause(Change.OTHER, "unknown", callee.name)
    return specialized(cause) if callee.functions else cause
