"""The probe takes little of a thread's stack, survives handlers, and spares the dynamic linker."""

import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, compile_program, errors, execute, marked, output_of, report, watch


def test_a_thread_with_the_smallest_stack_is_watched(way):
    program = compile_program("small_stack.c", "job", "-g", "-pthread")
    assert execute(program).returncode == 0
    assert execute(*way, program).returncode == 0
    (finding,) = errors(report())
    assert [finding["line"]] == marked(PROGRAMS / "small_stack.c", "BLOAT")


@pytest.mark.parametrize("interrupted", ["posix_fallocate", "realpath"])
def test_a_handler_that_interrupts_the_probe_can_record_and_exit(interrupted):
    program = compile_program("exit_in_handler.c", "job", "-rdynamic", "-ldl")
    watch(program, interrupted, status=7)


def test_the_probe_does_not_open_each_of_the_jobs_libraries():
    """memray goes over every library at each dlopen, so that would be quadratic."""
    program = compile_program("counted_dlopen.c", "job", "-rdynamic", "-ldl")
    output_of("cc", "-shared", "-x", "c", "/dev/null", "-o", "empty.so")
    copies = [Path(shutil.copy("empty.so", f"{number}.so")).resolve() for number in range(30)]
    (alone, _), (with_copies, _) = watch(program), watch(program, *copies)
    assert int(with_copies.stdout) == int(alone.stdout) > 0


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_a_symbol_is_found_in_a_local_library_with_either_hash_table(style):
    """One with only this symbol is taken for a Python that is too old."""
    Path("python.c").write_text("int Py_IsInitialized(void) { return 0; }")
    output_of("cc", "-shared", f"-Wl,--hash-style={style}", "python.c", "-o", "python.so")
    program = compile_program("counted_dlopen.c", "job", "-rdynamic", "-ldl")
    _, document = watch(program, "./python.so")
    assert any("Python before 3.7" in reason["message"] for reason in document["reasons"])
