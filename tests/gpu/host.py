"""What the GPU tests and benchmarks need of their host: a device, and CUDA 13's libraries.

They run alike in a clone and in an unpacked bundle, which has the same layout. As a program, this
names the device or fails.
"""

import contextlib
import ctypes
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
GRAPHBLOAT = BUILD / "bin/graphbloat"
CARRIED = BUILD / "lib/for-programs"  # only a bundle has it
USUAL_PREFIX = Path("/usr/local")
CUDA_LIBRARIES = ("libcudart.so.13", "libcublas.so.13", "libcupti.so.13")
CUDA_13 = 13000
REHEARSAL = "GPU_REHEARSAL"  # in the environment, so that the benchmarks' processes know too
PATIENCE = 120  # seconds for one command; only to end a hang

deadline = math.inf  # by time.monotonic(), for all commands


def rehearse():
    os.environ[REHEARSAL] = "1"


def is_rehearsal():
    return REHEARSAL in os.environ


def device():
    """For the frameworks. Our own programs need a CUDA driver, or a stand-in for one."""
    return "cpu" if is_rehearsal() else "cuda"


def run(command, **options):
    """A command that takes too long is killed with all that it started, which may hold the GPU."""
    words = [str(word) for word in command]
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace")
    with subprocess.Popen(words, start_new_session=True, **pipes, **options) as process:
        try:
            output, errors = process.communicate(timeout=min(PATIENCE, deadline - time.monotonic()))
        except subprocess.TimeoutExpired as late:
            output, errors = "", f"{(late.stderr or b'').decode(errors='replace')}\n{late}"
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(words, process.returncode, output, errors)


def require_device():
    """Prints which device will be used, and returns that. Exits if there is none."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        sys.exit(f"no CUDA device: cannot load NVIDIA's driver ({error}). Run this on a GPU host.")

    def call(function, *arguments):
        status = getattr(driver, function)(*arguments)
        if status != 0:
            meaning = ctypes.c_char_p(b"an unknown error")
            driver.cuGetErrorString(status, ctypes.byref(meaning))
            cause = (meaning.value or b"an unknown error").decode()
            sys.exit(f"no CUDA device: {function} gave {status} ({cause}). Run this on a GPU host.")

    device, version, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    call("cuInit", 0)
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuDeviceGetName", name, len(name), device)
    call("cuDriverGetVersion", ctypes.byref(version))
    supported = f"CUDA {version.value // 1000}.{version.value % 1000 // 10}"
    if version.value < CUDA_13:
        sys.exit(f"no CUDA device: the driver is for {supported}, and this build needs CUDA 13.")
    description = f"{name.value.decode()}, with a driver for {supported}"
    print(f"device: {description}", flush=True)
    return description


def cuda_folders():
    """Where CUDA's libraries may be: in a toolkit, or else in PyTorch's wheels."""
    nvcc = shutil.which("nvcc")
    homes = [os.environ.get("CUDA_HOME"), nvcc and Path(nvcc).resolve().parents[1]]
    homes += [BUILD / "cuda/toolkit", *sorted(USUAL_PREFIX.glob("cuda*"))]
    toolkits = [
        Path(home, lib) for home in homes if home for lib in ("lib64", "extras/CUPTI/lib64")
    ]
    return toolkits + [Path(entry, "nvidia/cu13/lib") for entry in sys.path]


def folder_of(library, folders):
    for folder in folders:
        if (folder / library).exists():
            return folder.absolute()
    sys.exit(
        f"cannot find {library} in a CUDA toolkit or in the wheels of {sys.executable}. "
        "Set CUDA_HOME, or set PYTHON to an interpreter that has PyTorch for CUDA 13."
    )


def for_programs():
    """What starts a command that runs our own programs. A framework has its own libraries."""
    chosen = [Path(each) for each in os.environ.get("LD_LIBRARY_PATH", "").split(":") if each]
    found = [folder_of(library, chosen + cuda_folders()) for library in CUDA_LIBRARIES]
    folders = dict.fromkeys(map(str, (*chosen, *found, CARRIED)))
    return ["env", "LD_LIBRARY_PATH=" + ":".join(folders)]


def for_frameworks():
    return ["env", "XLA_PYTHON_CLIENT_PREALLOCATE=false"]


def report_of(capture):
    result = run([GRAPHBLOAT, "report", "--format", "json", capture])
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


if __name__ == "__main__":
    require_device()
