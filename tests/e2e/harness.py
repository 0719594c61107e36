"""Runs programs under graphbloat, and reads what it recorded."""

import contextlib
import json
import os
import sqlite3
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
GRAPHBLOAT = BUILD / "bin/graphbloat"
PROBE = BUILD / "lib/libgraphbloat.so"
PROGRAMS = ROOT / "tests/programs"
PATIENCE = 300  # seconds; only to end a hang


def _prepare(command, env, options):
    options = {"text": True, "errors": "surrogateescape", **options}
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    return [str(word) for word in command], {"env": environment, **options}


def execute(*command, env=None, **options):
    words, options = _prepare(command, env, options)
    return subprocess.run(words, capture_output=True, timeout=PATIENCE, **options)


@contextlib.contextmanager
def started(*command, env=None, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    words, options = _prepare(command, env, {**pipes, **options})
    with subprocess.Popen(words, **options) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise


def graphbloat(*arguments, **options):
    return execute(GRAPHBLOAT, *arguments, **options)


def report(capture="graphbloat.db"):
    result = graphbloat("report", "--format", "json", capture)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def watch(*command, status=0, **options):
    """Runs the command under the wrapper. Returns the finished process and the JSON report."""
    result = graphbloat("run", "--", *command, **options)
    assert result.returncode == status, result.stderr
    return result, report()


def preload(*command, env=None, **options):
    return execute(*command, env={"LD_PRELOAD": PROBE, **(env or {})}, **options)


def query(sql, capture="graphbloat.db"):
    with contextlib.closing(sqlite3.connect(f"file:{capture}?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def errors(document):
    return [finding for finding in document["findings"] if finding["severity"] == "error"]


def reasons(document):
    return [reason["code"] for reason in document["reasons"]]


def marked(source, mark):
    """The numbers of the lines that end in the comment `mark`."""
    lines = source.read_text().splitlines() if isinstance(source, Path) else source.splitlines()
    endings = (f"# {mark}", f"/* {mark} */")
    return [number for number, line in enumerate(lines, 1) if line.endswith(endings)]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def compile_program(source, output, *flags, compiler="cc"):
    includes = [f"-I{ROOT}/runtime/include", f"-I{ROOT}/probes/include", "-D_GNU_SOURCE"]
    libraries = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-Wl,--as-needed", "-lminiflow"]
    result = execute(compiler, PROGRAMS / source, "-o", output, *includes, *flags, *libraries)
    assert result.returncode == 0, result.stderr
    return Path(output).resolve()
