"""The profile finds the costs that are planted in a job, and agrees with PyTorch's own accounts.

Times are compared only with the job's own clock, or with sleeps, which never end early.
"""

import json
import shutil

import pytest
from harness import PROGRAMS, alter, graphbloat, marked, query, rendered, report, watch, write

pytestmark = pytest.mark.torch

STEPS = 30
JOB = PROGRAMS / "planted_costs.py"


def profile_of(python, habit, *options):
    result = graphbloat("run", *options, "--", python, JOB, habit, STEPS)
    assert result.returncode == 0, result.stderr
    document = report()
    assert (document["verdict"], document["profile"]["step"]["count"]) == ("clean", STEPS)
    return json.loads(result.stdout), document


def modules_of(document):
    return {one["path"]: one for one in document["profile"]["modules"] if one["model"] == "Net"}


def test_each_part_has_its_planted_time_and_the_gpus_work(python):
    slept, document = profile_of(python, "sleeps")
    seconds = document["profile"]["step"]["seconds"]
    whole = slept.pop("whole")
    assert all(seconds[part] >= slept[part] for part in slept), (seconds, slept)
    assert sum(seconds.values()) <= whole
    text = rendered("text")
    assert "mostly waits for data" in text and "the 'optimizer' part gets slower" in text
    assert "'data' part gets slower" not in text

    assert document["profile"]["step"]["gpu_seconds"] is None
    ((process,),) = query("SELECT DISTINCT process FROM step_blocks")
    for part, begin, end in ("forward", 10, 20), ("backward", 30, 40):
        alter(
            "graphbloat.db",
            f"INSERT INTO step_spans VALUES ({process}, 1, '{part}', {begin}, {end})",
        )
    for launch, length in (15, 1000), (25, 200), (35, 30), (36, 4):
        alter(
            "graphbloat.db",
            f"""INSERT INTO gpu_work (process, task, thread, launch_ns, device, stream, begin_ns,
                end_ns, bytes) VALUES ({process}, 0, 2, {launch}, 0, 0, 50, 50 + {length}, 0)""",
        )
    launched = report()["profile"]["step"]["gpu_seconds"]
    assert [round(1e9 * one) for one in launched.values()] == [0, 1000, 34, 0, 200]


def test_modules_agree_with_pytorch_and_a_diff_finds_the_wide_one(python):
    truth, document = profile_of(python, "narrow")
    modules = modules_of(document)
    assert [(path, one["class"]) for path, one in modules.items()] == list(
        map(tuple, truth["named"])
    )
    assert {path: one["saved_bytes"] for path, one in modules.items()} == truth["saved"]
    assert modules[""]["nodes"] == truth["nodes"]
    assert "blocks.0 (Sequential), and 3 like it" in rendered("text")
    shutil.move("graphbloat.db", "narrow.db")

    truth, document = profile_of(python, "wide")
    modules = modules_of(document)
    assert {path: one["saved_bytes"] for path, one in modules.items()} == truth["saved"]
    assert (
        max((f"blocks.{n}" for n in range(4)), key=lambda one: modules[one]["peak_bytes"])
        == "blocks.2"
    )
    at_peak = sum(line["bytes"] for line in document["profile"]["lines_at_peak"])
    assert at_peak == pytest.approx(document["totals"]["peak_tensor_bytes"], rel=0.01)
    assert "blocks.2 (Sequential)\n" in rendered("text")
    changes = graphbloat("diff", "narrow.db", "graphbloat.db").stdout
    assert "blocks.2.1\n" in changes and "blocks.1" not in changes and "optimizer\n" in changes


def test_ops_are_counted_as_by_torchs_profiler_and_backward_is_charged_to_forward(python):
    truth, document = profile_of(python, "profiled", "--profile-ops")
    calls = {one["op"]: one["calls"] for one in document["op_times"]["ops"]}
    assert len(truth["calls"]) > 3
    assert {op: calls[op] for op in truth["calls"]} == truth["calls"]
    assert modules_of(document)["pause"]["backward_seconds"] * STEPS >= truth["backward"] > 0
    (line,) = marked(JOB, "PAUSES")
    (spent,) = [one["seconds"] for one in document["op_times"]["lines"] if one["line"] == line]
    assert spent >= truth["backward"]


def test_inference_has_steps_and_a_model_is_not_kept_alive(python):
    source = """\
        import torch, weakref
        class Late(torch.nn.Sequential): pass
        model = Late(torch.nn.Linear(512, 512), torch.nn.ReLU())
        with torch.no_grad():
            for _ in range(20):
                model(torch.ones(512, 512))
        reference = weakref.ref(model)
        del model
        assert reference() is None
        """
    profile = watch(python, write("job.py", source))[1]["profile"]
    assert (profile["step"]["count"], profile["step"]["seconds"]["backward"]) == (20, 0)
    assert [(one["path"], one["peak_bytes"]) for one in profile["modules"]] == [
        ("", 2 * 4 * 512**2),
        ("0", 4 * 512**2),
        ("1", 4 * 512**2),
    ]


def test_any_threads_ranges_are_timed_with_no_callback_left_for_backward_to_pay_for(python):
    source = """\
import ctypes, threading, time, torch
libtorch = ctypes.CDLL("libtorch_cpu.so")
has_callbacks = libtorch._ZN2at12hasCallbacksEv
has_callbacks.restype = ctypes.c_bool
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
seen = set()
def train():
    for _ in range(10):
        model(torch.ones(2)).sum().backward()
        optimizer.step(lambda: seen.add(has_callbacks()) or time.sleep(0.02))
thread = threading.Thread(target=train)
thread.start()
thread.join()
print(seen, has_callbacks())
"""
    result, document = watch(python, write("job.py", source))
    assert result.stdout == "{False} False\n"
    assert document["profile"]["step"]["seconds"]["optimizer"] >= 0.2
