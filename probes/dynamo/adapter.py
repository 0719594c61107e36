"""Watches torch.compile.

A compile is one frame that Dynamo has converted, and a run is a call of the graph that it made.
Dynamo keeps its cache on the code object, so a new closure of old code is no new function to it.
"""

from __future__ import annotations

import functools
import itertools
import os
import re
import sys
import threading
import time
import types
import weakref
from collections.abc import Callable
from typing import Any

from probes.dynamo.breaks import plain_name, reasons_so_far, record_break
from probes.dynamo.guards import Guards, is_wrapper, new_code
from probes.python import host
from probes.python.events import FIRST, Cause, Change, Fallback, Fate, record_build, record_fallback
from probes.python.hooks import Hooks
from probes.python.signature import is_a

RUNTIME = host.runtime_number("pytorch")
RESUME_PREFIX = "torch_dynamo_resume_in_"
GRAPH_PREFIX = "__compiled_fn"
REASONS = ("get_and_maybe_log_recompilation_reasons", "get_and_maybe_log_recompilation_reason")
LIMIT = ("exceeds_recompile_limit", "exceeds_cache_size_limit")


class Attempt:
    """What the hooks have heard during one call of `_compile`. None is for a silent hook."""

    def __init__(self) -> None:
        self.begin_ns = time.monotonic_ns()
        self.graphs_before = graphs_so_far()
        self.is_recompilation: bool | None = None
        self.reasons: list[str] | None = None
        self.is_refused: bool | None = None
        self.breaks_before = len(reasons_so_far())
        self.last_break: tuple[str, Any] | None = None  # its reason, and the traced frames


class Compiled:
    """What is remembered of one code object."""

    def __init__(self, code: types.CodeType) -> None:
        self.reference = weakref.ref(code)
        self.cache = 0
        self.last_build = 0
        self.process = 0
        self.guards = Guards()


class Thread(threading.local):
    def __init__(self) -> None:
        self.attempts: list[Attempt] = []


hooks = Hooks("torch.compile")
this_thread = Thread()
cache_numbers = itertools.count(1)
compiled_by_address: dict[int, Compiled] = {}
builds_before_block: set[int] = set()
seen_sites: set[tuple[object, int]] = set()


def graphs_so_far() -> int:
    counters = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {})
    return int(counters.get("stats", {}).get("unique_graphs", 0))


def compiled_for(code: types.CodeType) -> Compiled:
    known = compiled_by_address.get(id(code))
    if known is None or known.reference() is not code:
        known = compiled_by_address[id(code)] = Compiled(code)
    return known


def name_of(code: types.CodeType, variables: dict[str, Any]) -> str:
    if is_wrapper(code) and "fn" in variables:
        wrapped = variables["fn"]
        wrapped = wrapped.__self__ if type(wrapped) is types.MethodType else wrapped
        return wrapped.__name__ if type(wrapped) is types.FunctionType else type(wrapped).__name__
    name = plain_name(code.co_name)
    return f"{type(variables['self']).__name__}.{name}" if "self" in variables else name


def caller_of(code: types.CodeType, frame: types.FrameType | None) -> types.FrameType | None:
    """The part of a function after a graph break is blamed where the function was called."""
    while frame is not None and frame.f_code.co_filename.endswith("convert_frame.py"):
        frame = frame.f_back
    while frame is not None and code.co_name.startswith(RESUME_PREFIX):
        if frame.f_code.co_filename != code.co_filename:
            break
        code, frame = frame.f_code, frame.f_back
    return frame


def definition_of(code: types.CodeType, name: str) -> object:
    """Generated code gets a new file name each time. One line can have several resumptions."""
    resumption = code.co_code if code.co_name.startswith(RESUME_PREFIX) else None
    return re.sub(r"^(<[a-z_]+).*", r"\1", code.co_filename), code.co_firstlineno, name, resumption


def record(attempt: Attempt, code: types.CodeType, variables: dict[str, Any], site: int) -> int:
    known, name = compiled_for(code), name_of(code, variables)
    definition = definition_of(code, name)
    if attempt.reasons is not None:
        cause = known.guards.cause(attempt.reasons, code, name, variables)
    elif (definition, site) not in seen_sites:
        cause = FIRST
    elif known.last_build != 0:
        cause = Cause(Change.FUNCTION, "cache-discarded", name)
    else:
        cause = new_code(name)
    seen_sites.add((definition, site))
    known.guards.note_module(variables)
    # Whether the compile for an earlier object is still there is up to the cycle collector.
    is_of_new_object = cause.change in (Change.IDENTITY, Change.FUNCTION)
    if not attempt.reasons or is_of_new_object or known.cache == 0:
        known.cache = next(cache_numbers)
    ns = time.monotonic_ns() - attempt.begin_ns
    known.process = os.getpid()
    known.last_build = record_build(
        RUNTIME, site, name, code=definition, cache=known.cache, cause=cause, time_ns=ns
    )
    return known.last_build


def record_refusal(
    attempt: Attempt,
    code: types.CodeType,
    variables: dict[str, Any],
    caller: types.FrameType | None,
) -> None:
    known = compiled_for(code)
    if known.process == os.getpid():
        host.fate(RUNTIME, known.last_build, Fate.LAST_ALLOWED)
        cause = known.guards.cause_of_limit(
            attempt.reasons or [], code, name_of(code, variables), variables
        )
        record_fallback(RUNTIME, Fallback.LIMIT, cause, caller, number=known.last_build)
    if known.process != os.getpid() or known.last_build in builds_before_block:
        host.doubt("a function hit Dynamo's recompile limit with compiles that were made elsewhere")


def record_breaks(attempt: Attempt, is_compiled: bool, caller: types.FrameType | None) -> None:
    """A break that Dynamo cannot resume after, as in a loop, costs the whole function."""
    resumed = reasons_so_far()[attempt.breaks_before :]
    for one in resumed if is_compiled else ():
        record_break(RUNTIME, Fallback.BREAK, one.reason, one.user_stack, caller)
    if not is_compiled and attempt.last_break is not None:
        record_break(RUNTIME, Fallback.SKIP, *attempt.last_break, caller)


def note_break(*arguments: Any, **keywords: Any) -> None:
    for one in (*arguments, *keywords.values()):
        if is_a(one, Exception) and this_thread.attempts:
            this_thread.attempts[-1].last_break = str(one), getattr(one, "real_stack", None)


def listen_for_breaks() -> None:
    """Older releases have no such method, and their skipped functions get no note."""
    translator = getattr(
        sys.modules.get("torch._dynamo.symbolic_convert"), "InstructionTranslatorBase", None
    )
    real = vars(translator).get("log_graph_break") if translator is not None else None
    if translator is not None and real is not None:
        translator.log_graph_break = functools.partialmethod(host.observed(real, note_break))


def time_graphs(attempt: Attempt, code: types.CodeType, scope: dict[str, Any], build: int) -> None:
    """The converted code finds its graph among its globals."""
    names = [name for name in code.co_names if name.startswith(GRAPH_PREFIX) and name in scope]
    for name in names:
        scope[name] = host.timed(RUNTIME, build, scope[name])
    if not names and graphs_so_far() > attempt.graphs_before:
        hooks.distrust("name for a compiled graph")


def cross_check(attempt: Attempt) -> None:
    if attempt.is_recompilation is None:
        hooks.distrust("is_recompilation")
    if attempt.is_recompilation and attempt.reasons is None:
        hooks.distrust(REASONS[0])
    if attempt.is_refused is None:
        hooks.distrust(LIMIT[0])


def before_compile(
    code: types.CodeType, scope: dict[str, Any], variables: dict[str, Any], *_: Any, **__: Any
) -> Callable[[Any], None] | None:
    hooks.confirm()
    hooks.note_start()
    if (type(code), type(scope)) != (types.CodeType, dict):
        hooks.distrust("_compile")
        return None
    host.use(RUNTIME)
    attempt = Attempt()
    this_thread.attempts.append(attempt)
    variables = {**variables, "G": scope}  # as guards name them

    def after(outcome: Any) -> None:
        this_thread.attempts.pop()
        caller, guarded = caller_of(code, sys._getframe(1)), None
        if attempt.is_refused:
            record_refusal(attempt, code, variables, caller)
        if outcome is not None and not is_a(outcome, type):
            guarded = outcome if hasattr(outcome, "code") else outcome.guarded_code
        if guarded is not None:
            cross_check(attempt)
            build = record(attempt, code, variables, host.site(caller))
            time_graphs(attempt, guarded.code, scope, build)
        record_breaks(attempt, guarded is not None, caller)

    return after


def listener(field: str, read: Callable[[Any], object]) -> Callable[..., Callable[[Any], None]]:
    """Makes a hook that stores the first answer of a function that `_compile` consults."""

    def after(outcome: Any) -> None:
        hooks.confirm()
        if not this_thread.attempts:
            hooks.distrust("_compile")
        elif getattr(this_thread.attempts[-1], field) is None and not is_a(outcome, type):
            setattr(this_thread.attempts[-1], field, read(outcome))

    return lambda *_, **__: after


def first_flag(answer: Any) -> bool | None:
    return answer[0] if type(answer[0]) is bool else None


def begin_block() -> None:
    hooks.begin_block("/torch/_dynamo/convert_frame.py")
    builds_before_block.update(known.last_build for known in compiled_by_address.values())


def arm() -> None:
    module = sys.modules.get("torch._dynamo.convert_frame")
    found = [
        hooks.observe(module, "_compile", before=before_compile),
        hooks.observe(module, "is_recompilation", before=listener("is_recompilation", bool)),
        hooks.observe(module, *LIMIT, before=listener("is_refused", first_flag)),
    ]
    hooks.observe(module, *REASONS, before=listener("reasons", lambda texts: [*texts]))
    listen_for_breaks()
    if not any(found):
        hooks.confirm()  # nothing is left that would tell of its use
