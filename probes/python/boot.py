"""Waits for a framework's import, and then arms its adapter.

The embedded modules import each other as usual, but are not in `sys.modules`. This one runs in
the middle of an import, so it uses only what is built into the interpreter.
"""

from __future__ import annotations

import atexit
import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import TracebackType
    from typing import Any

    from probes.python import host

Module = type(sys)
modules: dict[str, Any] = {"probes.python.host": host}


def load(name: str) -> Any:
    if name not in modules:
        module = Module(name)
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_ours_too}
        exec(compile(host.source(name) or "", f"<{name}>", "exec"), vars(module))
        modules[name] = module
    return modules[name]


def import_ours_too(
    name: str, scope: Any = None, local: Any = None, members: Sequence[str] = (), level: int = 0
) -> Any:
    if not name.startswith("probes."):
        return __import__(name, scope, local, members, level)
    if host.source(name) is not None:
        return load(name)
    folder = Module(name)
    vars(folder).update({member: load(f"{name}.{member}") for member in members})
    return folder


class Finder:
    """Stays in `sys.meta_path` until one module has been imported. Others do the finding."""

    def __init__(self, awaited: str, adapter: str) -> None:
        self.awaited = awaited
        self.adapter = adapter
        self.is_finding = False
        self.is_armed = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self.awaited or self.is_finding or self.is_armed:
            return None
        self.is_finding = True
        try:
            finders = [one for one in sys.meta_path if hasattr(one, "find_spec")]
            spec = next(filter(None, (one.find_spec(name, path, target) for one in finders)), None)
        finally:
            self.is_finding = False
        if spec is not None:
            host.guarded(self.follow)(spec.loader)
        return spec

    def follow(self, loader: Any) -> None:
        def before(module: Any) -> Callable[[object], None] | None:
            if module.__name__ != self.awaited:
                return None
            vars(loader).pop("exec_module", None)
            return lambda failure: self.arm() if failure is None else None

        loader.exec_module = host.observed(loader.exec_module, before)

    def arm(self) -> None:
        self.is_armed = True
        withdraw(self)
        load(self.adapter).arm()

    def check(self) -> None:
        if not self.is_armed and self.awaited in sys.modules:
            host.doubt(f"{self.awaited} was imported in a way that graphbloat cannot follow")


class LoadFollower:
    """Has the hooks installed in libraries that are imported during a block. It finds nothing."""

    find_spec = staticmethod(host.follow_loads)


finders: list[Finder] = []
finders_in_blocks: list[Any] = []  # those that are in `sys.meta_path` only during a block


def withdraw(finder: Any) -> None:
    """Another thread that is going through the list would skip a finder, if it were changed."""
    if len(sys._current_frames()) > 1:
        sys.meta_path = [one for one in sys.meta_path if one is not finder]
    elif finder in sys.meta_path:
        sys.meta_path.remove(finder)


def expect(awaited: str, adapter: str) -> None:
    finders.append(Finder(awaited, adapter))
    sys.meta_path.insert(0, finders[-1])
    atexit.register(host.guarded(finders[-1].check))


def expect_in_blocks(awaited: str, adapter: str) -> None:
    if not finders_in_blocks:
        finders_in_blocks.append(LoadFollower())
    finders.append(Finder(awaited, adapter))
    finders_in_blocks.append(finders[-1])


def is_imported(name: str) -> bool:
    module = sys.modules.get(name)
    return module is not None and not getattr(module.__spec__, "_initializing", False)


def begin_block() -> None:
    for finder in finders:
        if finder in finders_in_blocks and not finder.is_armed and is_imported(finder.awaited):
            finder.arm()
        if finder.is_armed:
            load(finder.adapter).begin_block()
    sys.meta_path[:0] = [one for one in finders_in_blocks if not getattr(one, "is_armed", False)]


def end_block() -> None:
    for one in finders_in_blocks:
        withdraw(one)
    for finder in finders:
        finder.check()


def judge_failure(error: Exception, step: TracebackType | None) -> Exception | None:
    """A signal's handler may raise anything in any code, and means it for the program."""
    signal = __import__("_signal")
    handlers = [getattr(signal.getsignal(one), "__code__", None) for one in range(1, signal.NSIG)]
    is_from_handler, place = False, "the start of a hook"
    while step is not None:
        code = step.tb_frame.f_code
        is_from_handler |= code in handlers
        if code.co_filename.startswith("<probes."):
            place = f"{code.co_filename[1:-1]}:{step.tb_lineno}"
        step = step.tb_next
    host.doubt(
        f"the Python adapter met {type(error).__name__} at {place} and may have missed a compile: "
        "this release of the framework may not be supported"
    )
    return error if is_from_handler else None


host.on_failure(judge_failure)
