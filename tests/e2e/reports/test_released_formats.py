"""What a release has stored keeps opening, whole. Never write these files again."""

import json
import shutil
from pathlib import Path

import pytest
from harness import ROOT, errors, graphbloat, rendered, report, write

FORMATS = ROOT / "tests/formats"


def test_a_capture_and_a_baseline_of_version_1():
    """`in_graph_loop naive` with --profile-ops, and the baseline of `in_graph_loop fixed`."""
    shutil.copy(FORMATS / "capture-1.db", "graphbloat.db")
    document = report()
    assert (document["reasons"], document["totals"]["nodes"], document["totals"]["runs"]) == (
        [],
        67,
        27,
    )
    assert [(found["kind"], found["line"], found["added"]) for found in document["findings"]] == [
        ("growth", 70, 24),
        ("outside-loop", 27, 0),
    ]
    assert document["findings"][0]["id"] == "345f8b2c"
    assert document["op_times"]["ops"] and "in_graph_loop.c:70" in rendered("html")

    budget = errors(report("--baseline", FORMATS / "baseline-1.json"))[1]
    assert [(line["line"], line["added"]) for line in budget["related"]] == [(70, 24)]
    assert graphbloat("check", "--baseline", FORMATS / "baseline-1.json").returncode == 1
    assert document["gpu"] is None


def test_a_capture_of_version_2_and_a_baseline_of_each_unit():
    """As rank 0 of 1: `many_small_runs naive`, `in_graph_loop naive`, and from the corpus
    jax/bloat_static_learning_rate and autograd/bloat_epoch_loss_sum. The recorder was built to sum
    runs past 300 and to pack births past 40."""
    shutil.copy(FORMATS / "capture-2.db", "graphbloat.db")
    document = report()
    totals = [document["totals"][one] for one in ("nodes", "compiles", "autograd_nodes", "runs")]
    assert (document["reasons"], totals) == ([], [115, 31, 4803, 20660])
    fields = ("kind", "runtime", "line", "added", "id", "ranks")
    assert [tuple(map(found.get, fields)) for found in document["findings"]] == [
        ("growth", "jax", 24, 25, "ad62078e", [0]),
        ("growth", "miniflow", 70, 24, "345f8b2c", [0]),
        ("growth", "pytorch", 19, 600, "7a0abf17", [0]),
        ("outside-loop", "miniflow", 27, 0, "25ae4932", [0]),
        ("run-overhead", "miniflow", 69, 0, "ab3b020c", [0]),
    ]
    assert document["findings"][0]["cause"].startswith("argument rate of update changed value")
    assert document["findings"][0]["cause_code"] == "value-changed"
    assert "not as a static one" in document["findings"][0]["fix"]

    def over_budget(path):
        return {
            one["unit"] for one in errors(report("--baseline", path)) if one["kind"] == "budget"
        }

    assert over_budget(FORMATS / "baseline-1-units.json") == set()
    halved = json.loads((FORMATS / "baseline-1-units.json").read_text())
    for budget in halved["largest"].values():
        budget["size"] //= 2
    halved = write("halved.json", json.dumps(halved))
    assert over_budget(halved) == {"nodes", "compiles", "autograd-nodes"}


def test_a_capture_of_version_2_with_gpu_work():
    """`cuda_graph churn` under --gpu, on the stand-ins, whose kernels all take 10 us."""
    shutil.copy(FORMATS / "capture-2-gpu.db", "graphbloat.db")
    document = report()
    (found,) = document["findings"]
    assert (document["reasons"], found["kind"], found["line"]) == ([], "churn", 75)
    work = document["gpu"]["work"]
    assert work["kernels"] == {"count": 200, "seconds": pytest.approx(0.002), "bytes": 0}
    assert (work["copies"]["count"], work["copies"]["bytes"]) == (1, 4)


def test_a_capture_of_version_3_and_a_baseline_with_memory():
    """A PyTorch job under --profile-ops, which keeps its outputs and has a graph break."""
    shutil.copy(FORMATS / "capture-3.db", "graphbloat.db")
    document = report()
    kept, broken = document["findings"]
    assert (document["reasons"], kept["id"], kept["line"]) == ([], "e5517778", 7)
    assert (kept["holder"]["path"], kept["holder"]["items"]) == ("outputs", 40)
    assert kept["kept_bytes"] == 40 * 4 * 128 * (64 + 256 + 1)
    assert (broken["cause_code"], broken["line"]) == ("break-on-branch", 12)
    assert document["profile"]["step"]["count"] == 40
    assert [one["path"] for one in document["profile"]["modules"]] == ["", "0", "1", "2"]
    assert {one["op"]: one["calls"] for one in document["op_times"]["ops"]}["aten::tanh"] == 80

    def over_budget(path):
        found = errors(report("--baseline", path, "--max-memory-growth", 0))
        return [one["unit"] for one in found if one["kind"] == "budget"]

    assert over_budget(FORMATS / "baseline-1-memory.json") == []
    smaller = json.loads((FORMATS / "baseline-1-memory.json").read_text())
    smaller["peak_tensor_bytes"] -= 1
    assert over_budget(write("smaller.json", json.dumps(smaller))) == ["bytes"]


@pytest.mark.parametrize("capture", sorted(FORMATS.glob("capture-*.db")), ids=lambda one: one.name)
def test_every_report_leaves_a_capture_as_it_was(capture):
    shutil.copy(capture, "graphbloat.db")
    place = Path(report()["findings"][0]["file"]).name
    for name in "text", "html", "markdown", "sarif", "junit", "trace":
        assert place in rendered(name), name
    assert Path("graphbloat.db").read_bytes() == capture.read_bytes()
