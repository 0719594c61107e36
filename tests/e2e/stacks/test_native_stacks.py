"""Lines, loops and inlined frames of compiled programs."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, PROGRAMS, ROOT, compile_program, errors, execute, marked, watch

INLINED = PROGRAMS / "inlined.c"


def test_the_example_is_named_when_naive_and_clean_when_fixed():
    source = ROOT / "runtime/examples/lr_decay.c"
    naive, document = watch(BUILD / "examples/lr_decay", "naive")
    (finding,) = errors(document)
    lines = source.read_text().splitlines()
    assert finding["file"] == str(source)
    assert "mf_assign(" in lines[finding["line"] - 1]
    assert "for (" in lines[finding["loop"]["line"] - 1]
    fixed, document = watch(BUILD / "examples/lr_decay", "fixed")
    assert (document["verdict"], document["findings"]) == ("clean", [])
    assert naive.stdout == fixed.stdout == execute(BUILD / "examples/lr_decay", "naive").stdout


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3 -no-pie", "-O2 -gdwarf-4", "-O2 -flto"])
def test_inlined_frames_and_unrolled_loops_resolve_to_one_site(flags):
    _, document = watch(compile_program(INLINED, "program", "-g", *flags.split()))
    (finding,) = errors(document)
    assert [finding["line"]] == marked(INLINED, "BLOAT")
    assert [finding["loop"]["line"]] == marked(INLINED, "LOOP")
    own = [frame["function"] for frame in finding["stack"] if frame["file"] == str(INLINED)]
    assert own == ["square", "show_square", "main"]
    assert (finding["function"], finding["iterations"], finding["hint"]) == ("square", 4, None)


def test_frames_with_no_unwind_tables_are_followed_by_their_frame_pointers():
    """libunwind then tests each address, in a way that differs between its releases."""
    flags = "-g", "-O0", "-fno-asynchronous-unwind-tables"
    (finding,) = errors(watch(compile_program(INLINED, "program", *flags))[1])
    own = [frame["function"] for frame in finding["stack"] if frame["file"] == str(INLINED)]
    assert own == ["square", "show_square", "main"]


def test_debug_information_with_no_address_index_still_resolves():
    program = compile_program(INLINED, "program", "-g", "-O2")
    assert execute("objcopy", "--remove-section=.debug_aranges", program).returncode == 0
    assert [errors(watch(program)[1])[0]["line"]] == marked(INLINED, "BLOAT")


@pytest.mark.parametrize(("flags", "function"), [([], "grow"), (["-s"], None)])
def test_with_no_debug_information_there_is_an_offset_and_a_hint(flags, function):
    program = compile_program("habits.c", "program", *flags)
    result, document = watch(program, "bloat")
    (finding,) = errors(document)
    assert (finding["file"], finding["line"], finding["loop"]) == (None, None, None)
    assert (finding["module"], finding["function"]) == (str(program), function)
    assert f"{function or 'program'}+0x{finding['offset']:x}" in result.stderr
    assert "build it with -g" in result.stderr


def test_a_library_at_an_unloaded_ones_address_is_not_taken_for_it(habits):
    for name in ("first", "second"):
        shutil.copy(PROGRAMS / "plugin.c", f"{name}.c")
        compile_program(Path(f"{name}.c").resolve(), f"{name}.so", "-g", "-shared", "-fPIC")
    _, document = watch(habits, "unloads")
    assert {Path(f["file"]).name: f["added"] for f in errors(document)} == {
        "first.c": 100,
        "second.c": 100,
    }
