"""Records the lines at which Dynamo had to end a graph, and sorts its reasons by their fixes."""

from __future__ import annotations

import re
import sys
import types
from typing import Any

from probes.dynamo.guards import first_line
from probes.python.events import Cause, Change, Fallback, record_fallback
from probes.python.signature import shortened

MAX_REASON = 80

# The first match in the reason's opening wins.
PATTERNS = [
    ("break-on-branch", r"[Dd]ata.dependent (branching|jump)|generic_jump"),
    ("break-on-shape", r"[Dd]ynamic shape operator|nonzero|masked_select"),
    ("break-on-scalar", r"\.item\b|tolist|[Dd]ata.dependent operator|_local_scalar_dense"),
    ("break-on-logging", r"`print`|\bprint\b.*builtin|BuiltinVariable\(print\)|[Ll]ogg(er|ing)"),
    ("break-requested", r"graph_break|torch\.(compiler|_dynamo)\.disable"),
]


def reasons_so_far() -> list[Any]:
    """Dynamo adds to this list at each break after which it resumes."""
    return list(getattr(sys.modules.get("torch._dynamo.utils"), "graph_break_reasons", ()))


def cause_of(reason: str, function: str) -> Cause:
    opening = "\n".join(reason[:2000].splitlines()[:2])
    codes = (code for code, pattern in PATTERNS if re.search(pattern, opening))
    detail = shortened(first_line(reason).strip(), MAX_REASON)
    return Cause(Change.OTHER, next(codes, "break-on-unsupported"), function, detail=detail)


def record_break(
    runtime: int, kind: Fallback, reason: str, stack: Any, caller: types.FrameType | None
) -> None:
    """`stack` has the frames that Dynamo was tracing, outermost first."""
    lines = [(one.filename, plain_name(one.name), one.lineno) for one in reversed(stack or ())]
    if lines:
        record_fallback(runtime, kind, cause_of(reason, lines[0][1]), caller, lines)


def plain_name(name: str) -> str:
    """That of the function which a resumption is a part of."""
    return re.sub(r"^(?:torch_dynamo_resume_in_)+(.*?)(?:_at_\d+)+$", r"\1", name)
