"""Loads the probe, and begins and ends its blocks: see probes/recorder/block.h."""

from __future__ import annotations

import functools
import os
from typing import Any

from graphbloat._command import PROBE, Error, installation

NESTED = "this process is being watched already, and watches do not nest"


@functools.lru_cache(maxsize=None)
def library() -> Any:
    import ctypes

    try:
        try:  # under `graphbloat run`, it is there already
            probe = ctypes.PyDLL(PROBE, os.RTLD_NOLOAD)
        except OSError:
            probe = ctypes.PyDLL(str(installation().probe))
        probe.gb_block_begin.argtypes = ctypes.c_char_p, ctypes.c_bool
    except OSError as failure:
        raise Error(f"cannot load the probe: {failure}") from None
    except AttributeError:
        raise Error("this process runs under an older graphbloat than its package's") from None
    probe.gb_block_begin.restype = ctypes.c_char_p
    probe.gb_block_end.restype = probe.gb_block_is_running.restype = ctypes.c_bool
    return probe


def is_watching() -> bool:
    return bool(library().gb_block_is_running())


def appended(variable: str, entry: object) -> str:
    return ":".join(filter(None, [os.environ.get(variable), str(entry)]))


def variables_for_children(capture: str) -> dict[str, str]:
    variables = {"GRAPHBLOAT_BLOCK": capture}
    if PROBE not in os.environ.get("LD_PRELOAD", ""):
        probe = installation().probe
        has_space = " " in str(probe)  # at which LD_PRELOAD splits
        variables["LD_PRELOAD"] = appended("LD_PRELOAD", PROBE if has_space else probe)
        if has_space:
            variables["LD_LIBRARY_PATH"] = appended("LD_LIBRARY_PATH", probe.parent)
    return variables


class Block:
    """Programs that are started in a block inherit it, though `os.environ` does not show that."""

    def __init__(self, capture: str, *, makes_spool: bool) -> None:
        self.variables = variables_for_children(capture)
        obstacle = library().gb_block_begin(os.fsencode(capture), makes_spool)
        if obstacle is not None:
            raise Error(f"cannot watch: {obstacle.decode()}")
        for name, value in self.variables.items():
            os.putenv(name, value)

    def end(self, status: int = 0) -> bool:
        """`status` is as an exit status. Returns whether anything was recorded."""
        for name in self.variables:
            if name in os.environ:
                os.putenv(name, os.environ[name])
            else:
                os.unsetenv(name)
        return bool(library().gb_block_end(status))
