"""Programs that run on a real glibc 2.17 are watched as any other, with no further preload."""

import platform
from pathlib import Path

import pytest
from harness import BUILD, ROOT, errors, execute, output_of, report, write

TRIPLE = f"{platform.machine()}-conda-linux-gnu"
SYSROOT = BUILD / f"portable/oldest/{TRIPLE}/sysroot"
TOOLCHAIN = BUILD / "wheel/toolchain"
WHEEL_FILES = BUILD / "wheel/manylinux_2_28/files"
BUILDS = {"make": (BUILD, "lib"), "wheel": (WHEEL_FILES, "libexec")}


def compile_for_old_glibc(source, *flags):
    output_of(
        *(
            TOOLCHAIN / f"bin/{TRIPLE}-gcc",
            f"--sysroot={SYSROOT}",
            "-g",
            source,
            *flags,
        ),
        f"-Wl,--dynamic-linker,{SYSROOT}/lib64/ld-2.17.so",
        f"-Wl,--disable-new-dtags,-rpath,{SYSROOT}/lib64:{TOOLCHAIN}/lib",  # for libgcc_s
    )
    return Path("a.out").resolve()


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("binds_now", ["", "1"])
def test_a_program_that_links_only_libc_is_unharmed(build, binds_now):
    source = """#include <gnu/libc-version.h>
        #include <stdio.h>
        int main(void) { puts(gnu_get_libc_version()); return 7; }"""
    program = compile_for_old_glibc(write("plain.c", source))
    probe = Path(*BUILDS[build], "libgraphbloat.so")
    result = execute(program, env={"LD_PRELOAD": probe, "LD_BIND_NOW": binds_now})
    assert (result.returncode, result.stdout, result.stderr) == (7, "2.17\n", "")


@pytest.mark.parametrize("build", BUILDS)
def test_bloat_is_found(build):
    source = Path(__file__).with_name("growing_graph.c")
    program = compile_for_old_glibc(source, f"-I{ROOT}/probes/include", "-ldl")
    output_of(BUILDS[build][0] / "bin/graphbloat", "run", program)
    document = report()
    assert document["reasons"] == []
    assert [(found["kind"], found["function"]) for found in errors(document)] == [
        ("growth", "main")
    ]
