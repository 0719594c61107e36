"""Tensor bytes are PyTorch's own, and the gate can limit them."""

import json
import shutil
from pathlib import Path

import pytest
from harness import (
    ROOT,
    assert_refused,
    errors,
    graphbloat,
    marked,
    output_of,
    reasons,
    rendered,
    report,
    watch,
    write,
)

pytestmark = pytest.mark.torch

PROFILED = """\
import contextlib, itertools, json, sys, torch
profiling = torch.profiler.profile(profile_memory=True)
with profiling if sys.argv[1:] else contextlib.nullcontext():
    model = torch.nn.Sequential(torch.nn.Linear(64, 512), torch.nn.ReLU(), torch.nn.Linear(512, 4))
    kept = []
    for step in range(40):
        with torch.profiler.record_function("step"):
            output = model(torch.randn(128, 64)).tanh()
            kept.append(output[:1])
            del output
if sys.argv[1:]:
    events = sorted(profiling.profiler.kineto_results.events(), key=lambda e: e.start_ns())
    first = next(e.start_ns() for e in events if e.name() == "step")
    changes = [(e.start_ns(), e.nbytes()) for e in events if e.name() == "[memory]"]
    peak = max(itertools.accumulate(size for _, size in changes))
    print(json.dumps([peak, sum(size for time, size in changes if time >= first)]))
"""


def test_bytes_agree_with_the_profilers_memory_events(python):
    job = write("job.py", PROFILED)
    peak, kept = json.loads(output_of(python, job, "profile"))
    for arguments in ([], ["profile"]):
        _, document = watch(python, job, *arguments)
        (finding,) = document["findings"]
        assert (document["totals"]["peak_tensor_bytes"], finding["kept_bytes"]) == (peak, kept)
        assert finding["kept_bytes_per_iteration"] == kept / 40


# It calls PyTorch's reporting functions as CUDA's allocator does, with the GIL released.
CUDA_STAND_IN = """\
import ctypes, sys, torch
from ctypes import c_int64, c_size_t, c_uint16, c_void_p
library, CUDA_0 = ctypes.CDLL(None), 1
report = library._ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE
report.argtypes = [c_void_p, c_int64, c_size_t, c_size_t, c_uint16]
fail = library._ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE
fail.argtypes = [c_int64, c_size_t, c_size_t, c_uint16]
one = torch.ones(1)
for index in range(30):
    report(0x7000_0000_0000 + (index << 30), 1 << 30, 0, 0, CUDA_0); one + one  # kept
    report(0x6000_0000_0000, 1 << 20, 0, 0, CUDA_0)
    report(0x6000_0000_0000, -(1 << 20), 0, 0, CUDA_0)
fail(2 << 30, 0, 0, CUDA_0)
sys.exit(1)
"""


def test_what_cudas_allocator_reports_is_counted_up_to_its_failure(python):
    _, document = watch(python, write("job.py", CUDA_STAND_IN), status=1)
    assert document["totals"]["peak_tensor_bytes"] == (30 << 30) + (1 << 20) + 4
    (note,) = document["findings"]
    assert (note["kind"], note["message"]) == (
        "out-of-memory",
        "there was no room for a tensor of 2.1 GB",
    )
    assert [(each["line"], each["added"]) for each in note["related"]] == [
        (*marked(CUDA_STAND_IN, "kept"), 30 << 30)
    ]


def test_a_job_that_runs_out_of_memory_is_told_what_held_it(python):
    source = """\
import torch
table = torch.zeros(5_000_000)  # held
torch.empty(1 << 60, dtype=torch.uint8)
"""
    _, document = watch(python, write("job.py", source), status=1)
    (note,) = document["findings"]
    assert (note["kind"], document["verdict"]) == ("out-of-memory", "inconclusive")
    assert f"20 MB was made at job.py:{marked(source, 'held')[0]}" in rendered("text")


SIZED = """\
import sys, torch
weight = torch.ones(4, requires_grad=True)
table = torch.zeros(int(sys.argv[1]), dtype=torch.uint8)  # large
weight.exp().sum().backward()
"""


def test_the_memory_and_node_budgets(python):
    job = write("job.py", SIZED)
    _, document = watch(python, job, 1_000_000)
    peak = document["totals"]["peak_tensor_bytes"]
    assert 1_000_000 < peak < 1_000_100

    def status(*gate):
        return graphbloat("check", *gate).returncode

    assert [status("--max-memory", size) for size in (peak, peak - 1)] == [0, 1]
    sizes = ("1MiB", "1.1 MB", "2gib", "1MB", "976KiB")
    assert [status("--max-memory", size) for size in sizes] == [0, 0, 0, 1, 1]
    (over,) = errors(report("--max-memory", "1MB"))
    assert (over["kind"], over["unit"], [over["line"]]) == (
        "budget",
        "bytes",
        marked(SIZED, "large"),
    )
    assert [status("--max-nodes", count) for count in (2, 1)] == [0, 1]

    assert status("--baseline", "base.json", "--update") == 0
    assert json.loads(Path("base.json").read_text())["peak_tensor_bytes"] == peak
    watch(python, job, 1_100_000)
    assert status("--baseline", "base.json") == 0
    growths = [status("--baseline", "base.json", "--max-memory-growth", p) for p in ("10", "9%")]
    assert growths == [0, 1]


def test_a_budget_that_cannot_apply_says_so():
    shutil.copy(ROOT / "tests/formats/capture-2.db", "graphbloat.db")
    assert "unobserved" in reasons(report("--max-memory", "1GB"))
    old = ROOT / "tests/formats/baseline-1.json"
    refusals = [
        (["--baseline", old, "--max-memory-growth", "5"], "peak_tensor_bytes"),
        (["--max-memory-growth", "5"], "needs --baseline"),
        *((["--max-memory", size], "needs a size") for size in ("2G", "-1MB", "", "MB", "9e99TB")),
    ]
    for options, words in refusals:
        assert_refused(graphbloat("check", *options), 2, words)


def test_an_id_or_pattern_of_the_creating_line_still_suppresses(python):
    source = """\
import torch
model = torch.nn.Linear(4, 1)
history, others = [], []
for step in range(20):
    loss = model(torch.randn(8, 4)).square().mean()
    loss.backward()
    history.append(loss)
    others.append(loss)
"""
    _, document = watch(python, write("history.py", source))
    assert sorted(each["line"] for each in document["findings"]) == [7, 8]
    for pattern, suppressed in (("49531db0", 2), ("history.py:5", 2), ("history.py:7", 1)):
        assert len(report("--ignore", write("ignore", pattern))["suppressed"]) == suppressed
