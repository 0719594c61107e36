"""Builds C++ against the libtorch of an interpreter's PyTorch, once for each change."""

import functools
import hashlib
from pathlib import Path

from harness import BUILD, PROGRAMS, building, output_of

FIND_TORCH = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"


@functools.cache
def torch_of(python):
    return Path(output_of(python, "-c", FIND_TORCH).strip())


def build(python, source, suffix, *flags):
    """conda-forge keeps the libraries and most headers in the environment's own folders."""
    torch, source = torch_of(python), PROGRAMS / source
    library = (torch / "lib/libtorch_cpu.so").resolve()
    folders = [torch / "include", library.parents[1] / "include"]
    key = hashlib.sha1(f"{library} {library.stat().st_mtime} {source.read_text()}".encode())
    output = BUILD / "tests/libtorch" / key.hexdigest()[:12] / f"{source.stem}{suffix}"
    command = ["c++", "-std=c++20"] if source.suffix == ".cc" else ["cc", "-D_GNU_SOURCE"]
    command += [source, *(f"-I{folder}" for folder in folders), f"-L{library.parent}", *flags]
    with building("libtorch"):
        if not output.exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            output_of(*command, f"-Wl,-rpath,{library.parent}", "-o", output)
    return output


def on_device_thread(python):
    """An environment in which a CPU job's backward runs on the engine's thread for a device."""
    as_library = ".so", "-shared", "-fPIC"
    return {
        "LD_PRELOAD": build(python, "device_thread/device_thread.c", *as_library),
        "DEVICE_GUARD": build(python, "device_thread/device_guard.cc", *as_library, "-lc10"),
    }
