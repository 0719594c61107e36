"""The probe is preloaded into old containers, so it asks little of glibc."""

import platform
import re

import pytest
from harness import PROBE, ROOT, execute

(OLDEST,) = re.findall(r"probe loads on glibc (\d+\.\d+)", (ROOT / "docs/install.md").read_text())


def as_numbers(version):
    return tuple(map(int, version.split(".")))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the promise is for x86-64")
def test_the_probe_needs_no_newer_glibc_than_the_manual_says():
    symbols = re.findall(r"GLIBC_([\d.]+)\)?\s+(\w+)", execute("objdump", "-T", PROBE).stdout)
    assert ("2.2.5", "getenv") in symbols
    too_new = [name for version, name in symbols if as_numbers(version) > as_numbers(OLDEST)]
    assert not too_new, (
        f"The probe would no longer load on glibc {OLDEST}, because of {', '.join(too_new)}. "
        "If libdl or libpthread once had one, list it in probes/loader/old_glibc.mk. Otherwise "
        "give it an old version or a stand-in in probes/loader/old_glibc.h."
    )
