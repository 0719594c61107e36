"""Watches JAX.

A compile is seen where JAX hands a module to XLA or to the persistent cache, and is recorded when
the jitted call that needed it returns. JAX's own monitoring event is the cross-check.
"""

from __future__ import annotations

import atexit
import contextlib
import re
import sys
import threading
import time
import types
from collections.abc import Callable, Sequence
from typing import Any

from probes.jax.arrays import forget_arrays, sample
from probes.jax.callee import Callee, jax_frames, pmap_call
from probes.jax.history import RUNTIME, History
from probes.jax.libraries import callee_of
from probes.python import host
from probes.python.events import FIRST, Role, record_build
from probes.python.hooks import Hooks
from probes.python.signature import is_a

COMPILE_EVENT = "/jax/core/compile/backend_compile_duration"
PREPARATION_EVENTS = (
    "/jax/core/compile/jaxpr_trace_duration",
    "/jax/core/compile/jaxpr_to_mlir_module_duration",
)

# What reading another release's internals raises. The compile then counts, with no cause.
UNEXPECTED_LAYOUT = (AttributeError, LookupError, TypeError)


class Thread(threading.local):
    def __init__(self) -> None:
        self.compiles: list[tuple[str, int]] = []  # of the call in progress: name and nanoseconds
        self.has_seen_compile = False
        self.preparation: dict[str, float] = {}  # seconds, by event


hooks = Hooks("JAX")
history = History()
this_thread = Thread()
builds_by_executable: dict[int, int] = {}


def loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def stage_in(frame: types.FrameType | None, kind: str) -> Any:
    """The `Lowered` or `Compiled` whose method is running, if any."""
    frames = (one for one in jax_frames(frame) if one.f_code.co_filename.endswith("stages.py"))
    selves = (one.f_locals.get("self") for one in frames)
    stage = loaded("jax.stages", kind)
    return next((one for one in selves if stage and is_a(one, stage)), None)


def record_outside_call(name: str, executable: object, ns: int, frame: types.FrameType) -> None:
    lowered = stage_in(frame, "Lowered")
    if lowered is None:
        hooks.distrust("way of calling a jitted function")
        return
    args, kwargs = lowered.args_info
    arguments = {**{str(index): one for index, one in enumerate(args, 1)}, **kwargs}
    ns += int(1e9 * sum(this_thread.preparation.values()))
    this_thread.preparation.clear()
    number = history.record_ahead_of_time(name, arguments, host.site(frame), ns)
    builds_by_executable[id(executable)] = number


def before_compile(*args: Any, **kwargs: Any) -> Callable[[Any], None]:
    hooks.confirm()
    this_thread.has_seen_compile = True
    module = args[1] if len(args) > 1 else kwargs["computation"]
    name = re.sub(r"^(jit|pmap)_", "", module.operation.attributes["sym_name"].value)
    begin_ns = time.monotonic_ns()

    def after(executable: Any) -> None:
        ns = time.monotonic_ns() - begin_ns
        if is_a(executable, type):
            return
        if host.note_build():
            this_thread.compiles.append((name, ns))
        else:
            record_outside_call(name, executable, ns, sys._getframe(1))

    return after


def on_duration(event: str, seconds: float, *_: object, **__: object) -> None:
    if event in PREPARATION_EVENTS:
        this_thread.preparation[event] = seconds  # the outermost ends last
    elif event == COMPILE_EVENT:
        if not this_thread.has_seen_compile:
            hooks.distrust("compile_or_get_cached")
        this_thread.has_seen_compile = False


def build_of_cached_call(jitted: Any, caller: types.FrameType | None) -> int:
    state = jitted.__getstate__()
    compiled = stage_in(caller, "Compiled")
    if compiled is not None:
        return builds_by_executable.get(id(compiled.runtime_executable()), 0)
    functions: Sequence[Any] = [state.get("fun")]
    with contextlib.suppress(*UNEXPECTED_LAYOUT):
        mapped = pmap_call(caller)
        functions = mapped.functions if mapped is not None else functions
    return history.latest_build(functions, state.get("function_name", ""))


def find_build(jitted: Any, args: Any, kwargs: dict[str, Any] | None, build_ns: int) -> int:
    hooks.note_start()
    caller = sys._getframe().f_back
    if build_ns == 0:
        return build_of_cached_call(jitted, caller)
    *nested, _ = this_thread.compiles
    this_thread.compiles.clear()
    this_thread.preparation.clear()
    for name, ns in nested:  # constants that were computed while the function was traced
        build_ns -= ns
        site = host.site(caller)
        record_build(
            RUNTIME, site, name, code=name, cache=0, cause=FIRST, time_ns=ns, role=Role.INTERNAL
        )
    state = jitted.__getstate__()
    label = state.get("function_name", "pmap")
    with contextlib.suppress(*UNEXPECTED_LAYOUT):
        return history.record(
            callee_of(jitted, args, kwargs or {}, caller), label, caller, build_ns
        )
    return history.record(Callee(label, [state.get("fun")], {}, set()), label, caller, build_ns)


def watch_calls() -> None:
    if "t" in sys.abiflags:
        hooks.obstacle = "its calls cannot be watched in a free-threaded Python: use one with a GIL"
        hooks.missing.append("PjitFunction")
        return
    library = loaded("jax._src.lib", "_jax") or loaded("jax._src.lib", "xla_extension")
    tracer = loaded("jax._src.interpreters.partial_eval", "DynamicJaxprTracer")
    jitted = getattr(library, "PjitFunction", None)
    if jitted is None or not host.watch_calls(RUNTIME, jitted, find_build, tracer):
        hooks.missing.append("PjitFunction")
    mapped = getattr(library, "PmapFunction", None)  # until pmap came to be made of jit
    if mapped is not None:
        host.watch_calls(RUNTIME, mapped, find_build, tracer)


def begin_block() -> None:
    hooks.begin_block("/jax/_src/")
    history.begin_block()
    forget_arrays()


def arm() -> None:
    compiler = sys.modules.get("jax._src.compiler")
    is_hooked = hooks.observe(compiler, "compile_or_get_cached", before=before_compile)
    hooks.observe(sys.modules.get("jax._src.util"), "clear_all_caches", before=history.clear)
    watch_calls()
    host.sample_with(sample)
    atexit.register(host.last_sample)
    listen = loaded("jax._src.monitoring", "register_event_duration_secs_listener")
    if listen is not None:
        listen(host.guarded(on_duration))
    elif not is_hooked:
        hooks.confirm()  # nothing is left that would tell of its use
