"""Names the function behind a jitted object, and its arguments.

That object is often JAX's own: `pmap` and eager control flow jit a helper around the program's
function. What the program passed is then found in JAX's frames.
"""

from __future__ import annotations

import functools
import os
import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from probes.python.signature import attributes, is_a

MAX_WRAPPERS = 32
CONTROL_FLOW = ("scan", "while", "cond", "custom_linear_solve")
STATIC_IN_CONTROL_FLOW = {"length", "lower", "upper", "reverse", "unroll", "batch_size"}


class Callee(NamedTuple):
    name: str
    functions: Sequence[Any]  # those that JAX keys its cache on; none for one of JAX's own ops
    arguments: dict[str, Any]
    static: set[str]
    operation: str = ""  # the control flow that runs the functions
    parameter: str = ""  # or the parameter of a library's function that they were passed as
    traces_only_arrays: bool = False  # as under Equinox, where any other leaf is static
    library_entry: str = ""  # what the program called, if a library made the functions itself


def is_in_jax(code: types.CodeType) -> bool:
    return code.co_filename.startswith(sys.modules["jax"].__path__[0] + os.sep)


def layers_of(function: Any) -> Iterator[Any]:
    """The function, and then whatever it wraps."""
    for _ in range(MAX_WRAPPERS):
        yield function
        if is_a(function, functools.partial):
            function = function.func
        elif type(function) is types.MethodType:
            function = function.__func__
        elif "__wrapped__" in attributes(function):
            function = attributes(function)["__wrapped__"]
        elif type(function) is not types.FunctionType:
            calls = (vars(kind).get("__call__") for kind in type(function).__mro__)
            function = next((call for call in calls if type(call) is types.FunctionType), None)
        else:
            return


def code_of(function: Any) -> types.CodeType | None:
    """The innermost code that is not JAX's, if there is any."""
    codes = [one.__code__ for one in layers_of(function) if type(one) is types.FunctionType]
    return next(reversed([code for code in codes if not is_in_jax(code)] or codes), None)


def definition(function: Any) -> tuple[str, int, str]:
    """The file, line and name of the function's source."""
    code = code_of(function)
    if code is None:
        return "", 0, type(function).__name__
    return code.co_filename, code.co_firstlineno, code.co_name


def parameters_of(function: Any) -> list[str]:
    """The names that positional arguments get."""
    code, bound = code_of(function), 0
    if code is None:
        return []
    for layer in layers_of(function):
        if is_a(layer, functools.partial):
            bound += len(layer.args)
        elif type(layer) is types.MethodType:
            bound += 1
        elif type(layer) is not types.FunctionType:
            bound += layer is not None and "__wrapped__" not in attributes(layer)
        elif layer.__code__ is code:
            break
    return list(code.co_varnames[bound : code.co_argcount])


def bind(
    function: Any, args: Sequence[Any], kwargs: dict[str, Any], static_numbers: Sequence[int] = ()
) -> tuple[dict[str, Any], set[str]]:
    """Returns the arguments by name, and the names of the static ones."""
    names = parameters_of(function)[: len(args)]
    names += [str(index + 1) for index in range(len(names), len(args))]
    static = {names[index] for index in static_numbers if -len(names) <= index < len(names)}
    return {**dict(zip(names, args)), **kwargs}, static


def closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    return {name: cell.cell_contents for name, cell in cells}


def name_of(function: Any, otherwise: str) -> str:
    code = code_of(function)
    if code is None:
        return otherwise
    return getattr(code, "co_qualname", code.co_name).rpartition("<locals>.")[2]


def jax_frames(frame: types.FrameType | None) -> Iterator[types.FrameType]:
    """Those of the innermost call into JAX."""
    while frame is not None and is_in_jax(frame.f_code):
        yield frame
        frame = frame.f_back


def functions_in(value: Any) -> list[Any]:
    items = value if type(value) in (list, tuple) else [value]
    return [item for item in items if callable(item) and not is_a(item, type)]


def control_flow_call(caller: types.FrameType | None) -> Callee | None:
    """Every public function of JAX is entered through one wrapper, which has the arguments."""
    for frame in reversed(list(jax_frames(caller))):
        if frame.f_code.co_name != "reraise_with_filtered_traceback":
            continue
        entry = frame.f_locals
        arguments, _ = bind(entry["fun"], entry["args"], entry["kwargs"])
        passed = {
            name: functions_in(value)
            for name, value in arguments.items()
            if name in ("f", "branches", "matvec") or name.endswith("_fun")
        }
        functions = [function for some in passed.values() for function in some]
        if functions:
            data = {name: value for name, value in arguments.items() if name not in passed}
            operation = name_of(entry["fun"], "control flow")
            return Callee(operation, functions, data, STATIC_IN_CONTROL_FLOW, operation)
    return None


def pmap_call(caller: types.FrameType | None) -> Callee | None:
    for frame in jax_frames(caller):
        if frame.f_code.co_filename.endswith("pmap.py") and "infer_params" in frame.f_locals:
            entry = frame.f_locals
            options = closure_of(entry["infer_params"])
            function = options["fun"] if "fun" in options else options["wrapped_fun"].f
            static = options["static_broadcasted_tuple"]
            bound = bind(function, entry["args"], entry["kwargs"], static)
            return Callee(name_of(function, "pmap"), [function], *bound)
    return None


def eager_shard_map(frame: types.FrameType | None) -> types.FrameType | None:
    """The outermost frame of a shard_map that is running op by op, if there is one."""
    found = None
    while frame is not None:
        if frame.f_code.co_name == "_shard_map_impl" and is_in_jax(frame.f_code):
            found = frame
        frame = frame.f_back
    return found
