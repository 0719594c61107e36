"""When PyTorch is watched, and what is said when it cannot be."""

from pathlib import Path

import pytest
from harness import execute, reasons, watch, write

# Counts the self-tests, and lets a test decide how one ends.
STARTUP = """
    import os
    if "GRAPHBLOAT_CANARY" in os.environ:
        with open("self_tests", "a") as file:
            file.write(".")
        print("a noise", flush=True)
        exec(os.environ.get("ENDING", ""))
"""

WATCHFUL_JOB = """
    import os, signal, torch
    signal.signal(signal.SIGCHLD, lambda *_: print("SIGCHLD"))
    before = os.listdir("/proc/self/fd")
    with torch.inference_mode():
        print(torch.ones(2).sum().item())
    print(os.listdir("/proc/self/fd") == before)
    try:
        os.wait()
    except ChildProcessError:
        print("no child")
"""


@pytest.fixture
def watch_torch(python):
    write("startup/sitecustomize.py", STARTUP)
    write("job.py", WATCHFUL_JOB)

    def run(*launcher, cache="cache", ending=""):
        env = {"PYTHONPATH": "startup", "XDG_CACHE_HOME": Path(cache).resolve(), "ENDING": ending}
        result, document = watch(*launcher, python, "job.py", env=env)
        assert result.stdout == "2.0\nTrue\nno child\n"
        return document, len(Path("self_tests").read_text())

    return run


@pytest.mark.torch
def test_the_self_test_runs_once_unseen_and_a_job_with_no_graph_is_clean(watch_torch):
    for _ in range(2):
        document, self_tests = watch_torch()
        assert (document["verdict"], self_tests) == ("clean", 1)


@pytest.mark.torch
def test_a_crashed_self_test_is_remembered_and_is_a_doubt_beside_a_healthy_runtime(
    watch_torch, habits
):
    beside = ["sh", "-c", f'{habits} healthy 20 >/dev/null && exec "$@"', "sh"]
    for ending in ("os.kill(os.getpid(), 11)", ""):
        document, self_tests = watch_torch(*beside, ending=ending)
        assert (document["verdict"], reasons(document)) == ("inconclusive", ["unobserved"])
        assert "PyTorch worked" in document["reasons"][0]["message"]
        assert document["totals"]["runs"] > 0
        assert self_tests == 1


@pytest.mark.torch
def test_an_interrupted_self_test_is_not_remembered(watch_torch):
    document, _ = watch_torch(ending="os.kill(os.getpid(), 9)")
    assert "did not get to its end" in document["reasons"][0]["message"]
    assert not Path("cache/graphbloat").exists()


@pytest.mark.torch
def test_a_cache_that_cannot_be_written_does_no_harm(watch_torch):
    document, _ = watch_torch(cache=write("a-file", ""))
    assert document["verdict"] == "clean"


@pytest.mark.torch
def test_importing_is_neither_work_nor_a_doubt(python):
    write("constants.py", "import torch\nONE = torch.ones(1) * 1")
    _, document = watch(python, "-c", "import constants", env={"XDG_CACHE_HOME": Path.cwd()})
    assert reasons(document) == ["no-runtime"]
    assert not Path("graphbloat").exists()


@pytest.mark.parametrize("is_static", [False, True])
def test_a_build_that_cannot_be_hooked_is_a_doubt_beside_a_healthy_runtime(is_static, habits):
    write("torch.c", 'const char types[33 << 20] = "N5torch8autograd4NodeE";')
    write("main.c", "extern const char types[]; int main(void) { return !types[0]; }")
    if not is_static:
        execute("cc", "-shared", "torch.c", "-o", "libtorch_cpu.so", check=True)
    execute(
        "cc", "main.c", "torch.c" if is_static else "./libtorch_cpu.so", "-o", "job", check=True
    )
    _, document = watch("sh", "-c", f"{habits} healthy 20 && ./job")
    assert (document["verdict"], reasons(document)) == ("inconclusive", ["unobserved"])
    assert "PyTorch was loaded but not observed" in document["reasons"][0]["message"]
