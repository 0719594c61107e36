"""The SQL means the same to the oldest SQLite that we support, this system's and the newest."""

import ctypes
import json
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, GRAPHBLOAT, PROGRAMS, ROOT, errors, marked, output_of, report

STORE = ROOT / "report/store"
VERSIONS = {"oldest": BUILD / "portable/oldest", "newest": BUILD / "wheel/toolchain"}


@pytest.fixture(params=VERSIONS)
def library(request):
    return VERSIONS[request.param] / "lib/libsqlite3.so.0"


@pytest.fixture
def using_library(library, in_empty_folder):
    """The environment in which the command takes that SQLite, and no other library from conda."""
    Path(library.name).symlink_to(library)
    environment = {"LD_LIBRARY_PATH": Path.cwd()}
    assert str(Path.cwd() / library.name) in output_of("ldd", GRAPHBLOAT, env=environment)
    return environment


def test_every_statement_runs(library, habits):
    """On a new capture, with each parameter NULL. Some statements need those before them."""
    output_of(GRAPHBLOAT, "run", habits, "bloat")
    sqlite, database = ctypes.CDLL(str(library)), ctypes.c_void_p()
    sqlite.sqlite3_errmsg.restype = ctypes.c_char_p
    assert sqlite.sqlite3_open(b"graphbloat.db", ctypes.byref(database)) == 0
    text = "".join(path.read_text() for path in sorted(STORE.glob("*.sql")))
    statements = re.findall(r"^-- name: (\w+)\n(.*?;)$", text, re.MULTILINE | re.DOTALL)
    assert len(statements) == text.count("-- name: ") > 0
    sql_error = 1  # and not a broken constraint, which the NULLs cause
    refused = {
        name: sqlite.sqlite3_errmsg(database)
        for name, sql in statements
        if sqlite.sqlite3_exec(database, sql.encode(), None, None, None) == sql_error
    }
    sqlite.sqlite3_close(database)
    assert refused == {}


@pytest.mark.parametrize("capture", sorted(ROOT.glob("tests/formats/*.db")), ids=lambda p: p.name)
@pytest.mark.parametrize("format", ["json", "html", "trace"])
def test_a_stored_capture_gives_the_same_report(using_library, capture, format):
    shutil.copy(capture, "graphbloat.db")
    command = GRAPHBLOAT, "report", "--format", format
    assert output_of(*command, env=using_library) == output_of(*command)


def test_what_it_records_is_read_by_another_version(using_library, habits):
    output_of(GRAPHBLOAT, "run", "--profile-ops", habits, "bloat", env=using_library)
    document = report()
    assert [found["line"] for found in errors(document)] == marked(PROGRAMS / "habits.c", "BLOAT")
    assert (
        json.loads(output_of(GRAPHBLOAT, "report", "--format=json", env=using_library)) == document
    )
