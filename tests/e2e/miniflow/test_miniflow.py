"""miniflow as a library: against TensorFlow, short of memory, and what it exports."""

import json
import re
from pathlib import Path

import pytest
from harness import BUILD, PROGRAMS, ROOT, compile_program, output_of

LIBRARY = BUILD / "lib/libminiflow.so"
HEADER = ROOT / "runtime/include/miniflow.h"


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    return compile_program("miniflow_memory.c", tmp_path_factory.mktemp("memory") / "memory", "-g")


@pytest.mark.wheel
def test_random_graphs_and_training_runs_agree_with_tensorflow(python):
    script = PROGRAMS / "miniflow_against_tensorflow.py"
    summary = json.loads(output_of(python, script, LIBRARY, env={"OMP_NUM_THREADS": 1}))
    assert summary["tensors"] > 4000
    assert list(summary["loss_left"]) == ["sgd", "momentum", "rmsprop", "adam"]
    assert max(summary["loss_left"].values()) < 0.6


def test_any_allocation_may_fail_and_nothing_is_leaked_or_spoilt(memory):
    assert int(output_of(memory, "failures").split()[0]) > 100


def test_a_steady_run_makes_no_allocation_and_no_system_call(memory):
    def calls(steps):
        assert output_of("strace", "-fo", "calls", memory, "steady", steps) == "0 allocations\n"
        return Path("calls").read_text()

    assert calls(1000).count("\n") == calls(1).count("\n")
    assert "dnnl" not in calls(1)


def test_a_forked_child_can_use_the_blas_after_its_parent(memory):
    assert output_of(memory, "fork", env={"OMP_NUM_THREADS": 2}) == "512\n"


def test_the_library_exports_just_the_functions_of_its_header():
    symbols = output_of("nm", "--dynamic", "--defined-only", LIBRARY)
    declared = re.findall(r"^(?!typedef)\w[\w *]*?(mf_\w+)\(", HEADER.read_text(), re.MULTILINE)
    assert sorted(re.findall(r" [TiW] (\w+)", symbols)) == sorted(declared)
