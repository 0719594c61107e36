# What host.c gives the adapters. The callables that it makes are C functions, so they add no frame
# to the program's stack. A callback's exception becomes a doubt: see isolated_call.h.

import weakref
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any

def source(module: str, /) -> str | None: ...

# The number of a row in runtimes.c. It is None if there is no such row, which the others refuse.
def runtime_number(name: str, /) -> int: ...

# The events of recorder/builds.h and recorder.h. A site is the stack from `frame` outwards.
def site(frame: FrameType | None, /) -> int: ...
def site_of_lines(
    *frames: tuple[str, str, int],
) -> int: ...  # file, function, line; innermost first
def build(
    runtime: int,
    site: int,
    function: bytes,
    code: int,
    cache: int,
    occasion: int,
    role: int,
    change: int,
    cause: tuple[bytes, ...],  # the fields of gb_cause
    held: int,
    time_ns: int,
    /,
) -> int: ...
def fallback(
    runtime: int,
    frame: FrameType | None,
    traced: tuple[tuple[bytes, bytes, int], ...],  # file, function and line, innermost first
    kind: int,
    number: int,
    cause: tuple[bytes, ...],
    /,
) -> None: ...
def fate(runtime: int, number: int, fate: int, /) -> None: ...
def use(runtime: int, /) -> None: ...
def doubt(message: str, /) -> None: ...

# gb_block_follow_loads in recorder/block.h. It ignores its arguments.
def follow_loads(*arguments: object) -> None: ...

# How many of these a collection would spare. See cpython/garbage.h.
def count_reachable(*references: weakref.ref[Any]) -> int: ...

# `judge` records a callback's exception, and returns it if the program should get it after all.
def on_failure(judge: Callable[[Exception, TracebackType | None], Exception | None], /) -> None: ...

# Calls `callback`, and returns None whatever happens. This and the next call nothing of ours while
# nothing is being recorded.
def guarded(callback: Callable[..., object], /) -> Callable[..., None]: ...

# Calls `before`, then `real`, with the same arguments. If `before` returned a function, that then
# gets the result, or the class of the exception that `real` raised.
def observed(
    real: Callable[..., Any], before: Callable[..., Callable[[Any], object] | None], /
) -> Callable[..., Any]: ...

# Calls `real`, as a run of the build with that number.
def timed(runtime: int, number: int, real: Callable[..., Any], /) -> Callable[..., Any]: ...

# Makes each outermost call of an instance of `kind` a run, unless it returns a `placeholder`.
# `find_build(function, args, kwargs, build_ns)` says of which build. It is asked after a call that
# built, and about an instance that is not remembered. Returns false if the type cannot be watched.
def watch_calls(
    runtime: int,
    kind: type,
    find_build: Callable[[Any, tuple[Any, ...], dict[str, Any] | None, int], int],
    placeholder: type | None,
    /,
) -> int: ...

# A build has just ended. Returns whether this thread is in a watched call.
def note_build() -> int: ...

# Has `sample(calls)` called after ever fewer of the watched calls. It returns how many arrays are
# live. To have their holders sought, it also returns their type, and (id, site, bytes) for each,
# oldest first, with a site only for those in question.
def sample_with(
    sample: Callable[[int], tuple[int, type | None, tuple[tuple[int, int, int], ...]]], /
) -> None: ...
def last_sample() -> None: ...

# The records of spool/tensors.h. The first returns whether this is the peak so far.
def array_bytes(live: int, /) -> int: ...
def site_bytes(site: int, live: int, at_peak: int, /) -> None: ...
def site_pile(site: int, arrays: int, size: int, is_window: bool, is_set_up: bool, /) -> None: ...
