"""Turns Dynamo's failed guards into a cause. There is one for each earlier compile of the frame."""

from __future__ import annotations

import collections
import re
import sys
import types
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from probes.python.causes import MAX_PATH, REMEMBERED_BUILDS, argument, changed
from probes.python.events import Cause, Change, Subject
from probes.python.signature import Aspect, attributes, is_a, literal, shortened

MAX_MODULES = 256
MAX_GUARD = 1000  # characters that are read: a guard quotes the whole of a value
STEP = r"\.(\w+)|\['([^']*)'\]|\[(\d+)\]"
PATH = r"(?P<path>\w+(?:\[[^\]]*\]|\.\w+)*)"
TENSOR = rf"^tensor '(?:___from_numpy\()?{PATH}\)?'"

# The first match wins. `was` is what the earlier compile wanted.
PATTERNS = [
    (Aspect.SHAPE, rf"{TENSOR} size mismatch at index (?P<was>\d+\. expected \d+)"),
    (Aspect.SHAPE, rf"{TENSOR} (rank|stride) mismatch"),
    (Aspect.DTYPE, rf"{TENSOR} dtype mismatch"),
    (Aspect.PLACEMENT, rf"{TENSOR} (device|dispatch key set) "),
    (Aspect.SHAPE, rf"{PATH}\.size\(\)\["),
    (Aspect.LENGTH, rf"^len\({PATH}\) == (?P<was>\d+)"),
    (Aspect.LENGTH, rf"^len\({PATH}\) != "),
    (Aspect.LENGTH, rf"^not {PATH}$"),
    (Aspect.KEYS, rf"^list\((dict\.keys\()?{PATH}"),
    (Aspect.IDENTITY, rf"^___check_obj_id\({PATH}"),
    (Aspect.IDENTITY, rf"invalidated because {PATH} got deallocated"),
    (Aspect.TYPE, rf"^(___check_type_id\(|expected type of '){PATH}"),
    (Aspect.VALUE, rf"^___as_tensor\({PATH}\)\.item\(\) == (?P<was>.*)"),
    (Aspect.VALUE, rf"^{PATH} (==|is) (?P<was>.*)"),
]


class Failure(NamedTuple):
    order: int
    path: str
    aspect: Aspect | None  # None if the guard is of no known kind; `path` is then its text
    was: str = ""
    is_symbolic: bool = False  # a size that Dynamo was free to vary


def first_line(text: str) -> str:
    """Leaves out the middle of a long one."""
    end = text.find("\n")
    end = end if end >= 0 else len(text)
    half = MAX_GUARD // 2
    return text[:end] if end <= MAX_GUARD else f"{text[:half]}...{text[end - half : end]}"


def parse(reason: str) -> Failure:
    reason = first_line(reason)
    compile_id = re.match(r"!?[\d/]*/(\d+)\w*: ", reason)
    order = int(compile_id.group(1)) if compile_id else 0
    text = reason[compile_id.end() if compile_id else 0 :]
    text = re.sub(r"\bL\['(\w+)'\]", r"\1", re.sub(r"\s\s+#.*", "", text)).strip()
    for aspect, pattern in PATTERNS:
        match = re.search(pattern, text)
        if match:
            return Failure(
                order, match["path"], aspect, match.groupdict().get("was") or "", ".size()[" in text
            )
    return Failure(order, text, None)


def look_up(path: str, variables: dict[str, Any]) -> Any:
    """Follows a guard's path through plain attributes and containers. Returns None if it cannot."""
    value: Any = variables
    for attribute, key, index in re.findall(STEP, "." + path):
        if is_a(value, dict):
            value = dict.get(value, attribute or key or int(index or -1))
        elif index and type(value) in (list, tuple):
            value = value[int(index)] if int(index) < len(value) else None
        else:
            value = attributes(value).get(attribute)
    return value


def state_of(value: Any, aspect: Aspect) -> str | None:
    torch = sys.modules["torch"]
    if aspect is Aspect.LENGTH:
        return str(len(value)) if type(value) in (list, tuple, dict) else None
    if aspect in (Aspect.IDENTITY, Aspect.TYPE):
        return type(value).__name__ if value is not None else None
    if not is_a(value, torch.Tensor):
        return literal(value) if aspect is Aspect.VALUE and value is not None else None
    with torch._C.DisableTorchFunction():
        if aspect is Aspect.SHAPE and not value.is_nested:
            return str(tuple(torch.Tensor.size(value)))
        return str(value.dtype) if aspect is Aspect.DTYPE else None


def earlier_state(failure: Failure, now: str | None) -> str | None:
    if failure.aspect is not Aspect.SHAPE or not failure.was:
        return failure.was or None
    index, size = map(int, re.findall(r"\d+", failure.was))
    sizes = [int(one) for one in re.findall(r"\d+", now or "")]
    return str((*sizes[:index], size, *sizes[index + 1 :])) if index < len(sizes) else None


def subject_of(path: str, code: types.CodeType) -> Subject:
    root = re.split(r"[.\[]", path)[0]
    path = re.sub(r"\._(?:modules|parameters|buffers)\['(\w+)'\]", r".\1", path)
    path = shortened(re.sub(r"^G\['(\w+)'\]", r"\1", path), MAX_PATH)
    if root == "G":
        return Subject(path, "global")
    if re.match(r"_+(stack|nested)", root):
        return Subject(path, "graph-break")
    if root in code.co_freevars:
        return Subject(path, "closure")
    return Subject(path, "attribute") if path.startswith("self.") else argument(path)


def is_wrapper(code: types.CodeType) -> bool:
    """Dynamo compiles some callables through a function of its own, which knows them as `fn`."""
    return code.co_filename.endswith("external_utils.py")


def new_code(function: str) -> Cause:
    return Cause(Change.FUNCTION, "new-function", function)


def unknown_guard(text: str, function: str) -> Cause:
    if text.startswith("BACKEND_MATCH") or not text:  # older releases have no guard for it
        return Cause(Change.IDENTITY, "new-backend", function)
    if text.startswith("GLOBAL_STATE changed: "):
        return Cause(
            Change.OTHER, "global-state-changed", function, Subject(text.partition(": ")[2])
        )
    return Cause(Change.OTHER, "guard-failed", function, detail=shortened(text, 2 * MAX_PATH))


def describe(failure: Failure, code: types.CodeType) -> str:
    if failure.aspect is None:
        return shortened(failure.path.replace("GLOBAL_STATE changed: ", ""))
    return f"the {failure.aspect.name.lower()} of {subject_of(failure.path, code).name}"


def sizes_may_vary(earlier_compiles: int) -> bool:
    """From the start under dynamic=True, and by default once a size has changed."""
    config = sys.modules["torch._dynamo"].config
    is_automatic = config.automatic_dynamic_shapes and earlier_compiles > 1
    return bool(is_automatic or not config.assume_static_by_default)


def specialized(cause: Cause, is_dynamic: bool) -> Cause:
    """Some inputs have a fix, and so a code, of their own."""
    if cause.change is Change.SHAPE and is_dynamic:
        return cause._replace(code="shape-specialized")
    if cause.change is not Change.VALUE:
        return cause
    if cause.subject.scope == "graph-break":
        return cause._replace(code="break-result-changed")
    if cause.detail.startswith("'"):
        return cause._replace(code="string-changed")
    is_field = cause.subject.scope == "attribute"
    return cause._replace(code="static-field-changed") if is_field else cause


class Guards:
    """The last few states of whatever has made one code object's guards fail."""

    def __init__(self) -> None:
        self.states: dict[tuple[str, Aspect], list[str]] = {}
        self.modules: list[weakref.ref[Any]] = []  # each that the code was compiled for

    def note_module(self, variables: dict[str, Any]) -> None:
        module = variables.get("self")
        is_module = is_a(module, sys.modules["torch"].nn.Module)
        if is_module and all(known() is not module for known in self.modules):
            self.modules = [*self.modules[-MAX_MODULES:], weakref.ref(module)]

    def cause_of_limit(
        self, reasons: Sequence[str], code: types.CodeType, function: str, variables: dict[str, Any]
    ) -> Cause:
        """Why the cache is full, which is not always why the last call missed it."""
        failures = [*map(parse, reasons)]
        votes = collections.Counter(describe(one, code) for one in failures)
        guards = ", ".join(f"{text} ({count} of them)" for text, count in votes.most_common(3))
        if len(self.modules) > len(failures) // 4 + 1:
            is_replaced = 2 * sum(one() is None for one in self.modules) >= len(self.modules)
            cause = "replaced-module" if is_replaced else "shared-forward"
            return Cause(Change.OTHER, cause, function, Subject(str(len(self.modules))), guards)
        if len(votes) > 2 and 2 * max(votes.values()) <= len(failures):
            return Cause(Change.OTHER, "many-variants", function, detail=guards)
        return self.cause(reasons, code, function, variables)

    def cause(
        self, reasons: Sequence[str], code: types.CodeType, function: str, variables: dict[str, Any]
    ) -> Cause:
        """Names the guard that most earlier compiles failed on, or else the latest's."""
        failures = sorted(map(parse, reasons or [""]), key=lambda one: -one.order)
        votes = collections.Counter((one.path, one.aspect) for one in failures)
        path, aspect = votes.most_common(1)[0][0]
        if aspect is None:
            return unknown_guard(path, function)
        if is_wrapper(code) and path == "fn.__code__":
            return new_code(function)
        value = look_up(path, variables)
        if aspect is Aspect.IDENTITY and type(value) is bool:
            aspect = Aspect.VALUE
        now = state_of(value, aspect)
        states = self.states.setdefault((path, aspect), [])
        if not states or now is None:
            latest = next(one for one in failures if one.path == path)
            states += filter(None, [earlier_state(latest, now)])
        states += filter(None, [now])
        del states[:-REMEMBERED_BUILDS]
        if aspect is Aspect.SHAPE and len(states) > 1 and len(set(states)) == 1:
            aspect, states = Aspect.PLACEMENT, []  # only the strides differ
        cause = changed(function, subject_of(path, code), aspect, [*map(shortened, states)])
        is_dynamic = any(one.path == path and one.is_symbolic for one in failures)
        is_argument = cause.subject.scope == "argument"  # a parameter's shape is always static
        return specialized(cause, is_dynamic or (is_argument and sizes_may_vary(len(failures))))
