"""The programs and queries that the manual shows work as they are printed."""

import re
from pathlib import Path

from harness import ROOT, compile_program, errors, output_of, query, watch

HEADER = ROOT / "runtime/include/miniflow.h"
STRICT = ["-g", "-Wall", "-Wextra", "-Werror"]


def compile_text(name, text, *flags):
    Path(f"{name}.c").write_text(text)
    return compile_program(Path(f"{name}.c").resolve(), name, *STRICT, *flags)


def c_blocks(page):
    return re.findall(r"```c\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_example_that_opens_miniflows_header_works():
    opening = HEADER.read_text().partition("*/")[0]
    code = "\n".join(re.findall(r"^ \*     (.*)", opening, re.MULTILINE))
    assert output_of(compile_text("opening", code)) == "y = 2.00 x\n"


def test_the_manuals_loop_trains_saves_and_loads():
    program = compile_text("manual", c_blocks("miniflow/guide.md")[0])
    assert output_of(program) == "3.00\n"


def test_the_manuals_runtime_is_watched():
    runtime, job = c_blocks("guides/instrumenting.md")[:2]
    library = compile_text("libtally.so", runtime, "-shared", "-fPIC")
    program = compile_text("job", job, library)
    result, document = watch(program)
    assert result.stdout == output_of(program) == "100\n"
    (finding,) = errors(document)
    assert (finding["kind"], finding["runtime"], finding["added"]) == ("growth", "tally", 100)
    assert "tally_add(" in job.splitlines()[finding["line"] - 1]


def test_the_manuals_queries_run(habits):
    watch(habits, "bloat")
    manual = (ROOT / "docs/reference/capture.md").read_text()
    queries = [block.partition("```")[0] for block in manual.split("```sql\n")[1:]]
    assert len(queries) >= 3
    for sql in queries:
        assert query(sql), sql
    for table, column in query(
        """SELECT m.name, c.name FROM sqlite_schema m, pragma_table_info(m.name) c
           WHERE m.name NOT LIKE 'spool%'"""
    ):
        section = manual.partition(f"### `{table}`")[2].partition("\n#")[0]
        assert f"`{column}`" in section, (table, column)
