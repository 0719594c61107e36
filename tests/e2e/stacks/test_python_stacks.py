"""Python lines, loops and sources. miniflow is the runtime here, so that any Python will do."""

import json
import shutil
from pathlib import Path

import pytest
from harness import GRAPHBLOAT, PACKAGES, errors, execute, graphbloat, marked, report, watch, write

pytestmark = pytest.mark.usefixtures("binding")

LOOP = """from miniflow_binding import add, one, run
for step in range(30):  # LOOP
    run(add(one, one))  # BLOAT
"""


def the_error(document):
    (finding,) = errors(document)
    return finding


def test_neighbouring_lines_are_told_apart_and_the_loop_may_be_in_a_caller(any_python):
    source = write(
        "job.py",
        """\
        import os
        from miniflow_binding import add, one, run
        def step():
            first = add(one, one)  # BLOAT
            run(add(first, add(one, one)))  # BLOAT
        def steps():
            while True:  # LOOP
                yield step()
        os.chdir("/")
        list(zip(range(50), steps()))
        """,
    )
    _, document = watch(any_python, "job.py")
    found = sorted(errors(document), key=lambda finding: finding["line"])
    assert [(f["file"], f["function"], f["added"]) for f in found] == [
        (str(source), "step", 50),
        (str(source), "step", 100),
    ]
    assert [finding["line"] for finding in found] == marked(source, "BLOAT")
    assert [frame["function"] for frame in found[0]["stack"]] == ["step", "steps", "<module>"]
    assert found[0]["loop"] == {"file": str(source), "line": marked(source, "LOOP")[0]}
    assert [(r["line"], r["role"]) for r in found[0]["related"]] == [
        (found[1]["line"], "same-loop")
    ]


def test_the_source_of_a_command_line_program_is_shown(any_python):
    result, document = watch(any_python, "-uc", LOOP)
    assert (the_error(document)["line"], the_error(document)["loop"]["line"]) == (3, 2)
    assert "3 |     run(add(one, one))" in result.stderr


def test_the_source_of_a_cell_comes_from_linecache(any_python):
    source = write(
        "job.py",
        f"""\
        import linecache
        cell = {LOOP!r}
        linecache.cache["<cell-7>"] = (len(cell), None, cell.splitlines(True), "<cell-7>")
        exec(compile(cell, "<cell-7>", "exec"))
        """,
    )
    finding = the_error(watch(any_python, source)[1])
    assert finding["loop"] == {"file": "<cell-7>", "line": 2}
    assert finding["source"] == LOOP.splitlines()[2]


@pytest.mark.wheel
def test_a_real_ipython_cell_is_shown(python):
    source = f"from IPython import InteractiveShell as S; S.instance().run_cell({LOOP!r}, True)"
    finding = the_error(watch(python, "-c", source, env={"IPYTHONDIR": "ipython"})[1])
    assert (finding["source"], finding["loop"]["line"]) == (LOOP.splitlines()[2], 2)


def test_code_objects_that_reuse_an_address_are_not_confused(any_python):
    source = write(
        "job.py",
        """\
        from miniflow_binding import add, one, run
        for index in range(40):
            exec(compile("run(add(one, one))", f"<generated-{index}>", "exec"))
        """,
    )
    _, document = watch(any_python, source)
    (note,) = document["findings"]
    files = {place["file"] for place in [note, *note["related"]]}
    assert files == {f"<generated-{i}>" for i in range(1, 40)}


def test_a_packages_frames_are_skipped_unless_there_are_no_others(any_python):
    inside = write(PACKAGES / "trainer.py", LOOP)
    outside = write("job.py", "import trainer\n")
    finding = the_error(watch(any_python, outside)[1])
    assert (finding["file"], finding["loop"]) == (str(outside), None)
    assert finding["stack"][0]["file"] == str(inside)
    finding = the_error(watch(any_python, "-m", "trainer")[1])
    assert (finding["file"], finding["line"], finding["loop"]["line"]) == (str(inside), 3, 2)


def test_an_id_survives_moved_lines_and_another_folder_but_twins_differ(any_python):
    twice = LOOP + LOOP.splitlines(True)[2]
    before = errors(watch(any_python, write("job.py", twice))[1])
    Path("elsewhere").mkdir()
    after = errors(watch(any_python, write("elsewhere/job.py", "\n\n" + twice))[1])
    assert {(f["id"], f["line"] + 2) for f in before} == {(f["id"], f["line"]) for f in after}
    assert len({finding["id"] for finding in before}) == 2


def test_a_capture_reads_the_same_without_its_sources_and_holds_no_secrets(any_python):
    source = write("job.py", "token = 'in-the-source'\n" + LOOP)
    watch(any_python, source, env={"TOKEN": "in-the-environment"})
    before = graphbloat("report").stdout
    source.unlink()
    shutil.move("graphbloat.db", "env/moved.db")
    assert graphbloat("report", "env/moved.db").stdout == before
    assert "run(add(one, one))" in before
    assert b"in-the-" not in Path("env/moved.db").read_bytes()


def test_a_recursion_is_one_site(any_python):
    source = write(
        "job.py",
        """\
        from miniflow_binding import add, one, run
        def train(steps):
            run(add(one, one))
            return steps and train(steps - 1)
        train(29)
        """,
    )
    assert the_error(watch(any_python, source)[1])["added"] == 30


def test_a_file_that_is_edited_while_the_job_starts_is_not_quoted(any_python):
    edit = "import time; time.sleep(0.05); open(__file__, 'w').write('while 1:\\n' * 9)\n"
    finding = the_error(watch(any_python, write("job.py", edit + LOOP))[1])
    assert (finding["line"], finding["source"], finding["loop"]) == (4, None, None)
    assert "was changed" in finding["hint"]


def test_hostile_names_stay_text(any_python):
    name = 'caf\u00e9 "\x1b[31m\udcff.py'
    write(name, LOOP.replace("# BLOAT", "# \x1b[2J %s"))
    result, document = watch(any_python, name, env={"LC_ALL": "C.UTF-8"})
    assert "\x1b" not in result.stderr
    assert 'caf\u00e9 "\\x1b[31m\\xff.py:3' in result.stderr
    assert the_error(document)["file"].endswith('caf\u00e9 "\x1b[31m\ufffd.py')
    json.loads(graphbloat("report", "--format", "json").stdout.encode())


def test_a_known_site_is_found_without_the_gil_from_python_3_11(any_python):
    """Only the public API makes frame objects, and a frame has none until someone asks."""
    source = write(
        "job.py",
        """\
        import sys, tracemalloc
        from miniflow_binding import add, one
        def grow():
            add(one, one)
            return tracemalloc.get_traced_memory()[0]
        def ask():
            sys._getframe()
            return tracemalloc.get_traced_memory()[0]
        def cost(function):
            tracemalloc.start()
            used = function()
            tracemalloc.stop()
            return used
        print(sys.version_info >= (3, 11), [cost(grow) for _ in range(50)][-1] < cost(ask))
        """,
    )
    is_recent, is_frameless = execute(GRAPHBLOAT, "run", any_python, source).stdout.split()
    assert is_frameless == "True" or is_recent == "False"
    assert report()["totals"]["nodes"] == 51
