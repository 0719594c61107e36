"""Works out the program's own call, also where a library stands between it and JAX."""

from __future__ import annotations

import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any

from probes.jax.callee import (
    CONTROL_FLOW,
    Callee,
    bind,
    closure_of,
    code_of,
    control_flow_call,
    functions_in,
    is_in_jax,
    name_of,
    pmap_call,
)
from probes.python.signature import attributes, is_a

ITS_FUNCTION = "<function>"  # stands among the arguments for what is called


def is_installed(code: types.CodeType) -> bool:
    return "-packages/" in code.co_filename or is_in_jax(code)


def library_frames(frame: types.FrameType | None) -> Iterator[types.FrameType]:
    """Those of the innermost call out of the program's own code."""
    while frame is not None and (is_installed(frame.f_code) or frame.f_code.co_filename[0] == "<"):
        yield frame
        frame = frame.f_back


def equinox_call(jitted_function: Any, caller: types.FrameType | None) -> Callee | None:
    """filter_jit jits a helper, and hands it the function and the arguments in pieces."""
    if caller is None or not caller.f_code.co_filename.endswith("/equinox/_jit.py"):
        return None
    entry = caller.f_locals
    function = entry["jit_wrapper" if "jit_wrapper" in entry else "self"].__wrapped__
    arguments, _ = bind(function, entry["args"], entry["kwargs"])
    name = name_of(function, type(function).__name__)
    arguments[ITS_FUNCTION] = function
    return Callee(name, [jitted_function], arguments, set(), traces_only_arrays=True)


def entry_of(caller: types.FrameType | None) -> tuple[str, dict[str, Any]]:
    """The name of the library's function that the program called, and its arguments."""
    frames = [*library_frames(caller)]
    if not frames:
        return "", {}
    code, variables = frames[-1].f_code, frames[-1].f_locals
    if code.co_name == "reraise_with_filtered_traceback":
        function = variables["fun"]
        return name_of(function, "JAX"), bind(function, variables["args"], variables["kwargs"])[0]
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    name = getattr(code, "co_qualname", code.co_name).rpartition("<locals>.")[2]
    return name, {one: variables.get(one) for one in names}


def is_the_programs(function: Any) -> bool:
    code = code_of(function)
    return code is not None and not is_installed(code)


def passed_function(callee: Callee, caller: types.FrameType | None) -> Callee | None:
    """JAX compiles a function of its own for a function of the program's, as odeint does."""
    if not any(functions_in(callee.arguments.get(name)) for name in callee.static):
        return None
    name, arguments = entry_of(caller)
    passed = {key: one for key, one in arguments.items() if callable(one) and is_the_programs(one)}
    data = {key: one for key, one in callee.arguments.items() if key not in callee.static}
    return (
        Callee(name, [*passed.values()], data, set(), parameter=[*passed][-1]) if passed else None
    )


def linearization_in(function: Any) -> str:
    """Names the transformation that the function is the result of, if it is a linear map."""
    if type(function).__name__ == "VJP":
        return "jax.vjp"
    if not is_a(function, sys.modules["jax.tree_util"].Partial):
        return ""
    name = name_of(attributes(function).get("func"), "")
    return "jax.vjp" if "vjp" in name else "jax.linearize" if "linearized" in name else ""


def own_op(name: str, function: Any, arguments: dict[str, Any], static: set[str]) -> Callee:
    code = code_of(function)
    if code is None or code.co_name != "prim_fun":
        return Callee(name, [], arguments, static)
    parameters = closure_of(function).get("params", {})
    return Callee(name, [], {**arguments, **parameters}, set(parameters))


def with_library_entry(callee: Callee, caller: types.FrameType | None) -> Callee:
    """Advice about a function that the program never sees could not be followed."""
    frames = [*library_frames(caller)]
    is_hidden = frames and not is_in_jax(frames[-1].f_code) and callee.functions
    if not is_hidden or any(map(is_the_programs, callee.functions)):
        return callee
    return callee._replace(library_entry=entry_of(caller)[0])


def callee_of(
    jitted: Any, args: Sequence[Any], kwargs: dict[str, Any], caller: types.FrameType | None
) -> Callee:
    state = jitted.__getstate__()
    function, name = state.get("fun"), state.get("function_name", "pmap")
    filtered = equinox_call(function, caller)
    if filtered is not None:
        return filtered
    arguments, static = bind(function, args, kwargs, state["static_argnums"])
    static.update(state.get("static_argnames", ()))
    code = code_of(function)
    if function is not None and (code is None or not is_in_jax(code) or linearization_in(function)):
        callee = Callee(name_of(function, name), [function], arguments, static)
    else:
        callee = own_op(name, function, arguments, static)
        carried = control_flow_call(caller) if name in CONTROL_FLOW else pmap_call(caller)
        callee = carried or passed_function(callee, caller) or callee
    return with_library_entry(callee, caller)
