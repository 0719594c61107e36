"""The wheel that `make wheel` made, and pip's own build from a git URL."""

import os
import platform
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from harness import (
    BUILD,
    GRAPHBLOAT,
    PROGRAMS,
    ROOT,
    errors,
    execute,
    marked,
    output_of,
    report,
    write,
)

VERSION = output_of(GRAPHBLOAT, "--version").split()[1]
WHEEL = BUILD / f"graphbloat-{VERSION}-py3-none-manylinux_2_28_{platform.machine()}.whl"
SYSROOT = BUILD / f"wheel/toolchain/{platform.machine()}-conda-linux-gnu/sysroot"
TRAINING = ROOT / "tests/corpus/autograd/bloat_epoch_loss_sum.py"
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so|ld-linux")

# Not a virtual environment's, which refuses --user.
PYTHON = Path(sys.executable).resolve()
OFFLINE = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": BUILD / "portable/back-end"}


def pip(*arguments, **variables):
    return output_of(PYTHON, "-m", "pip", *arguments, env={**OFFLINE, **variables})


def install_in_venv(what, prefix, **variables):
    output_of(PYTHON, "-m", "venv", "--without-pip", prefix)
    pip("--python", prefix, "install", what, **variables)
    return prefix


def install_for_user(what, prefix):
    pip("install", "--user", what, PYTHONUSERBASE=prefix, PIP_BREAK_SYSTEM_PACKAGES=1)
    return prefix


def install_in_target(what, prefix):
    pip("install", "--target", prefix, what)
    return prefix


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_in_venv(WHEEL, tmp_path_factory.mktemp("wheel") / "my env")


def binaries_in(prefix):
    return [prefix / "bin/graphbloat", *prefix.glob("libexec/**/*.so*")]


def assert_bloat_in(source):
    document = report()
    assert document["reasons"] == []
    assert [found["line"] for found in errors(document)] == marked(source, "BLOAT")
    os.remove("graphbloat.db")


@pytest.mark.parametrize("install", [install_in_venv, install_for_user, install_in_target])
def test_each_way_of_installing_watches_with_and_without_the_wrapper(install, habits):
    prefix = install(WHEEL, Path("prefix").resolve())
    output_of(prefix / "bin/graphbloat", "run", habits, "bloat")
    assert_bloat_in(PROGRAMS / "habits.c")
    output_of(habits, "bloat", env={"LD_PRELOAD": prefix / "libexec/libgraphbloat.so"})
    assert_bloat_in(PROGRAMS / "habits.c")


def test_the_wheel_finds_the_bloat_in_a_pytorch_script(prefix, python):
    output_of(prefix / "bin/graphbloat", "run", python, shutil.copy(TRAINING, "."))
    assert_bloat_in(TRAINING)


def test_a_build_from_a_git_url_outlives_the_clone(python):
    clone = Path("clone").resolve()
    output_of("git", "clone", "-q", ROOT, clone)
    prefix = install_in_venv(f"git+{clone.as_uri()}", Path("env").resolve(), CFLAGS="-O0")
    shutil.rmtree(clone)
    output_of(prefix / "bin/graphbloat", "run", python, shutil.copy(TRAINING, "."))
    assert_bloat_in(TRAINING)


def test_with_no_apt_the_build_names_what_is_missing():
    compiler = write("bin/cc", '#!/bin/sh\nread -r line; [ "${line#*cJSON}" = "$line" ]\n')
    compiler.chmod(0o755)
    result = execute(ROOT / "scripts/packages", "install", "command", env={"PATH": compiler.parent})
    assert result.returncode == 1
    assert re.findall(r"^  (.*)", result.stderr, re.M) == ["libcjson-dev, for cjson/cJSON.h"]


def test_the_job_ignores_no_more_signals_than_it_would_alone(prefix):
    job = "grep", "SigIgn", "/proc/self/status"
    assert output_of(prefix / "bin/graphbloat", "run", *job) == output_of(*job)
    assert (prefix / "bin/graphbloat").read_bytes().startswith(b"\x7fELF")


def test_the_command_takes_only_glibc_from_the_system_whatever_the_library_path(prefix):
    conda = {"LD_LIBRARY_PATH": BUILD / "portable/oldest/lib"}
    found = re.findall(r"(\S+) => (.*) \(", output_of("ldd", prefix / "bin/graphbloat", env=conda))
    folders = {Path(path).resolve().parent for name, path in found if not GLIBC.match(name)}
    assert folders == {prefix / "libexec/graphbloat"}


def test_no_binary_needs_more_than_the_tag_says(prefix):
    for binary in binaries_in(prefix):
        headers = output_of("objdump", "-p", binary)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28, binary
        assert re.findall(r"R(?:UN)?PATH\s+(/.*)", headers) == [], binary


def test_the_command_runs_on_its_oldest_glibc(prefix):
    shutil.copy(ROOT / "tests/formats/capture-2.db", "graphbloat.db")
    (loader,) = SYSROOT.glob("lib64/ld-2.28.so")
    on_old_glibc = loader, "--library-path", loader.parent, prefix / "bin/graphbloat"
    assert output_of(*on_old_glibc, "report") == output_of(GRAPHBLOAT, "report")


def test_each_bundled_library_comes_with_its_licence():
    names = [Path(name) for name in zipfile.ZipFile(WHEEL).namelist()]
    bundled = {name.name for name in names if name.match("libexec/graphbloat/*")}
    licensed = {name.parent.name for name in names if name.match("licenses/*/[CL]*")}
    assert bundled - licensed == {"libsqlite3.so.0"}  # which is in the public domain
