"""Wraps a framework's private functions, and knows which of them it could not find."""

from __future__ import annotations

import functools
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

from probes.python import host


class Hooks:
    def __init__(self, framework: str) -> None:
        self.framework = framework
        self.missing: list[str] = []
        self.obstacle = ""  # why it cannot be watched, whatever its release
        self.threads_midway: set[int] = set()

    def observe(self, module: Any, *names: str, before: Callable[..., Any]) -> bool:
        """Wraps the first of `names` that `module` has: releases differ. See `host.observed`."""
        for name in names:
            real = vars(module).get(name) if module is not None else None
            if callable(real):
                wrapper = functools.partial(host.observed(real, before))
                setattr(module, name, functools.update_wrapper(wrapper, real))
                return True
        self.missing.append(names[0])
        return False

    def confirm(self) -> None:
        """Call it when the framework is used. Until then, a missing hook is no reason to doubt."""
        for name in self.missing:
            self.distrust(name)

    def begin_block(self, folder: str) -> None:
        """A thread that is running code from `folder` may be in a compile whose start we missed."""
        self.threads_midway = {
            thread
            for thread, top in sys._current_frames().items()
            if any(folder in frame.f_code.co_filename for frame, _ in traceback.walk_stack(top))
        }

    def note_start(self) -> None:
        """Call it when this thread is seen to start a compile, or a call that may need one."""
        self.threads_midway.discard(threading.get_ident())

    def distrust(self, name: str) -> None:
        if threading.get_ident() in self.threads_midway and name not in self.missing:
            return
        unsupported = f"its {name} is not what graphbloat knows: this release is not supported"
        host.doubt(f"{self.framework} was used, but {self.obstacle or unsupported}")
