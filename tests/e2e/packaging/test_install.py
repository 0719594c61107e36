"""make install, make uninstall and make deb. Nothing here changes a file outside its own folder."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import (
    BUILD,
    GRAPHBLOAT,
    PROGRAMS,
    ROOT,
    errors,
    execute,
    graphbloat,
    make_command,
    marked,
    output_of,
    report,
    write,
)

HABITS = PROGRAMS / "habits.c"
BUILT_LIBRARIES = sorted(path.name for path in (BUILD / "lib").glob("*.so"))

TENSORFLOW_JOB = """import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
rate = tf.Variable(1.0)
with tf.Session() as session:
    for step in range(20):
        session.run(tf.assign(rate, 0.9**step))  # BLOAT
"""


def make(*arguments):
    return output_of(*make_command(f"PACKAGE={Path.cwd()}/build/package", *arguments))


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if not p.is_dir())


def build_with(prefix, package, source, *options):
    """pkg-config escapes spaces for a shell, as in a makefile's recipe."""
    flags = output_of(
        *("pkg-config", *options, "--cflags", "--libs", package),
        env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"},
    )
    output_of("sh", "-c", f'cc -g -D_GNU_SOURCE "$0" -o program {flags}', source)
    return Path("program").resolve()


def assert_bloat_in(source):
    document = report()
    assert [found["line"] for found in errors(document)] == marked(source, "BLOAT")
    assert document["reasons"] == []
    os.remove("graphbloat.db")


def test_destdir_holds_all_the_files_and_uninstall_takes_only_them():
    stage = Path("my stage").resolve()
    write(stage / "opt/gb/lib/another.so", "")
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/gb")
    installed = [name for name in files_in(stage / "opt/gb") if "/doc/" not in name]
    assert installed == sorted(
        [
            *("bin/graphbloat", "include/graphbloat.h", "include/miniflow.h", "lib/another.so"),
            *(f"lib/{name}" for name in (*BUILT_LIBRARIES, "libminiflow.so.0")),
            *("lib/pkgconfig/graphbloat.pc", "lib/pkgconfig/miniflow.pc"),
            "share/man/man1/graphbloat.1",
        ]
    )
    for name in installed:
        content = (stage / "opt/gb" / name).read_bytes()
        assert not any(bytes(path) in content for path in (ROOT, Path.cwd())), name
        assert not re.search(
            "RPATH|RUNPATH", execute("objdump", "-p", stage / "opt/gb" / name).stdout
        )
    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/gb")
    assert files_in(stage) == ["opt/gb/lib/another.so"]


def test_a_prefix_with_a_space():
    prefix = Path("it's my prefix").resolve()
    make("install", f"PREFIX={prefix}")
    program = build_with(prefix, "miniflow", HABITS)
    assert "libminiflow.so.0" in output_of("objdump", "-p", program)
    output_of(prefix / "bin/graphbloat", "run", program, "bloat")
    assert_bloat_in(HABITS)
    bare = {"LD_LIBRARY_PATH": prefix / "lib", "LD_PRELOAD": "libgraphbloat.so"}
    assert execute(program, "bloat", env=bare).stderr == ""
    assert_bloat_in(HABITS)
    build_with(prefix, "graphbloat", write("own.c", "#include <graphbloat.h>\nint main(void) {}"))


def test_a_prefix_that_the_loader_would_split_is_refused():
    result = execute(*make_command("uninstall", f"PREFIX={Path.cwd()}/a:b"))
    assert result.returncode != 0 and "Cannot use the prefix" in result.stderr


def test_the_manual_page_names_every_command_option_and_variable():
    result = execute("man", "--warnings", "-Tascii", "-l", ROOT / "packaging/graphbloat.1.in")
    assert (result.returncode, result.stderr) == (0, "")
    page = re.sub(".\b|\x1b\\[\\d+m", "", result.stdout)
    overview = graphbloat("--help").stdout
    commands = re.findall(r"^  (\w+) ", overview, re.MULTILINE)
    assert {"run", "check"} <= set(commands)
    assert set(re.findall(r"^ +graphbloat (\w+)", page, re.MULTILINE)) >= set(commands)
    helps = overview + "".join(graphbloat(command, "--help").stdout for command in commands)
    option = r"(?<![\w-])--?[a-z][a-z-]*"
    assert set(re.findall(option, page)) == set(re.findall(option, helps))
    usage = (ROOT / "docs/reference/command-line.md").read_text()
    variables = re.findall(r"^\| `([A-Z\d_]+)` \|", usage, re.MULTILINE)
    assert variables and [name for name in variables if name not in page] == []


@pytest.mark.slow
def test_the_package_satisfies_lintian_and_names_what_it_needs(monkeypatch):
    monkeypatch.setenv("DEBFULLNAME", "Package Test")
    monkeypatch.setenv("DEBEMAIL", "test@example.org")
    make("deb")
    (package,) = Path("build").glob("graphbloat_*.deb")
    output_of("lintian", "--fail-on=error,warning", package)
    depends = set(re.findall(r"lib[\w-]+", output_of("dpkg-deb", "--field", package, "Depends")))
    assert depends >= {"libc6", "libcjson1", "libsqlite3-0", "libunwind8", "libdnnl2"}
    version = output_of("dpkg-deb", "--field", package, "Version")
    assert f"graphbloat {version}" == output_of(GRAPHBLOAT, "--version")


@pytest.mark.wheel
def test_both_ways_of_installing_outlive_the_clone(python):
    clone, prefix, root = (Path(name).resolve() for name in ("clone", "my prefix", "root"))
    output_of("git", "clone", "-q", ROOT.as_uri(), clone)
    quickly = ("CFLAGS=-O0", "VECTORISE=", "CUDA_HOME=none")
    output_of(*make_command("install", "deb", f"PREFIX={prefix}", *quickly, tree=clone))
    (package,) = clone.glob("build/graphbloat_*.deb")
    output_of("dpkg-deb", "--extract", package, root)
    shutil.rmtree(clone)

    job = write("train.py", TENSORFLOW_JOB)
    unpacked = [f"--define-variable=prefix={root}/usr"], {"LD_LIBRARY_PATH": root / "usr/lib"}
    for place, (options, variables) in ((prefix, ([], {})), (root / "usr", unpacked)):
        output_of(place / "bin/graphbloat", "run", python, job)
        assert_bloat_in(job)
        program = build_with(place, "miniflow", HABITS, *options)
        output_of(place / "bin/graphbloat", "run", program, "bloat", env=variables)
        assert_bloat_in(HABITS)
