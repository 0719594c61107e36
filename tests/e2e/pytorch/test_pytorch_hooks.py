"""The hooks stay harmless where PyTorch, or the GIL, is not there."""

import re
import sys
from pathlib import Path

from harness import ROOT, output_of, preload, watch, write

WRAP = "_Z16THPVariable_WrapRKN2at10TensorBaseE"


def test_a_hook_with_no_library_behind_it_returns():
    job = f"import ctypes; print(ctypes.CDLL(None).{WRAP}(None))"
    result = preload(sys.executable, "-c", job.replace(WRAP, f"__getattr__({WRAP!r})"))
    assert (result.returncode, result.stdout) == (0, "0\n")
    assert "no loaded library defines it" in result.stderr


# An interpreter with no GIL, as far as the probe can tell. Its executable is the script below.
INTERPRETER = {
    "Py_GetVersion": '"3.14.0 free-threading build"',
    "Py_IsInitialized": "has_started",
    "PySys_GetObject": "*argument == 'e' ? \"./python\" : 0",
    "PyUnicode_EncodeFSDefault": "argument",
    "PyBytes_AsString": "argument",
}

THREADS = f"""
    #include <pthread.h>
    void *{WRAP}(void *);
    extern long has_started;
    int main(void)
    {{
        has_started = 1;
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], 0, {WRAP}, 0);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], 0);
    }}
"""


def test_threads_with_no_gil_start_one_self_test():
    table = (ROOT / "probes/cpython/symbols.def").read_text()
    names = {*re.findall(r"^(?:REQUIRED|OPTIONAL)\((\w+)", table, re.M), WRAP}
    functions = [
        f"void *{name}(char *argument) {{ return (void *)({INTERPRETER.get(name, 0)}); }}"
        for name in names
    ]
    write("fake.c", "\n".join(["long has_started;", *functions]))
    write("main.c", THREADS)
    write("python", "#!/bin/sh\nprintf . >>self_tests; sleep 0.2").chmod(0o755)
    output_of("cc", "-shared", "-fPIC", "fake.c", "-o", "libfake.so")
    output_of("cc", "main.c", "./libfake.so", "-pthread", "-o", "job")
    watch("./job")
    assert Path("self_tests").read_text() == "."
