"""Wraps a framework's private functions, and knows which of them it could not find."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from probes.python import host


class Hooks:
    def __init__(self, framework: str) -> None:
        self.framework = framework
        self.missing: list[str] = []
        self.obstacle = ""  # why it cannot be watched, whatever its release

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

    def distrust(self, name: str) -> None:
        unsupported = f"its {name} is not what graphbloat knows: this release is not supported"
        host.doubt(f"{self.framework} was used, but {self.obstacle or unsupported}")
