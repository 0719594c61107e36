"""Several captures as one report: their findings, totals, formats and gate."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from harness import (
    ROOT,
    assert_refused,
    errors,
    graphbloat,
    preload,
    rendered,
    report,
    trace_events,
    write,
)
from ranks import BLOAT, inside, messages, outside, place
from stand_in_gpu import environment, script


def counts(document):
    """All of the findings that does not depend on time."""
    return [
        {name: value for name, value in found.items() if not name.endswith("seconds")}
        for found in sorted(document["findings"], key=lambda found: found["id"])
    ]


def test_a_wrapper_outside_and_wrappers_inside_give_the_same_findings(habits):
    job = ("bloat", "bloat", "bloat", "healthy", "healthy 2000", "bloat", "healthy", "healthy 3000")
    inside(habits, *job)
    several = report()
    outside(habits, *job)
    one = report()
    growth, overhead = several["findings"]
    assert (growth["line"], growth["ranks"], growth["added"]) == (BLOAT, [0, 1, 2, 5], 400)
    assert (overhead["ranks"], overhead["iterations"]) == ([4, 7], 5000)
    for document in (one, several):
        document["findings"][1]["cause"] = None
        assert (document["job"]["ranks"], document["job"]["world_size"]) == (list(range(8)), 8)
        assert (document["totals"]["nodes"], document["totals"]["runs"]) == (408, 5600)
        assert document["reasons"] == []
    assert counts(one) == counts(several)


def test_every_format_names_the_ranks(habits):
    inside(habits, "bloat", "bloat", "bloat", "healthy", "healthy", "bloat 200", "healthy", None)
    for format in ("text", "html", "markdown", "sarif", "junit"):
        text = rendered(format)
        assert text.count("on ranks 0-2, 5 of 8") >= 1 and "rank 7 of 8 is missing" in text
    assert "the worst: rank 5 of 8" in rendered("html")
    events = trace_events()
    tracks = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    runs = [tracks[e["pid"]] for e in events if e.get("cat") == "run"]
    assert [sum(f"rank {rank})" in name for name in runs) for rank in (0, 5, 6)] == [100, 200, 100]


def test_a_huge_world_is_named_briefly(habits):
    for rank in range(0, 24, 2):
        preload(habits, "bloat", env=place(rank, 200_000_000))
    text = rendered("text")
    assert "on ranks 0, 2, 4, 6, 8, 10, 12, 14 and 4 more of 200000000" in text
    assert len(text) < 1500


def test_a_capture_counts_once_and_a_repeated_rank_is_told_of(habits):
    inside(habits, "bloat", "healthy")
    shutil.copy("graphbloat.0.db", "copy.db")
    assert report("graphbloat.0.db", "./graphbloat.0.db", "copy.db", "graphbloat.1.db") == report()
    inside(habits, "bloat", None)
    document = report("copy.db", "graphbloat.0.db", "graphbloat.1.db")
    assert (errors(document)[0]["added"], errors(document)[0]["ranks"]) == (200, [0])
    assert "more than one capture holds rank 0 of 2" in document["warnings"][0]


def test_captures_without_ranks_are_merged_too(habits):
    shutil.copy(ROOT / "tests/formats/capture-1.db", "old.db")
    graphbloat("run", "-o", "new.db", habits, "bloat")
    graphbloat("run", "-o", "blind.db", "true")
    names = ("old.db", "new.db", "blind.db")
    document = report(*names)
    assert counts(document) == sorted(
        counts(report("old.db")) + counts(report("new.db")), key=lambda found: found["id"]
    )
    assert (
        {found["ranks"] for found in document["findings"]} == {document["job"]["ranks"]} == {None}
    )
    assert messages(document)[0].startswith("blind.db: no supported runtime")
    assert document["op_times"] == report("old.db")["op_times"]
    assert "in_graph_loop.c:70" in rendered("html", *names)
    assert_refused(graphbloat("check", "new.db", "absent.db"), 2, "absent.db")


def test_op_times_add_up(habits):
    inside(habits, "bloat 30", "bloat 50", options=["--profile-ops"])
    parts = [report(f"graphbloat.{rank}.db")["op_times"]["ops"][0] for rank in (0, 1)]
    whole = report()["op_times"]["ops"][0]
    assert (whole["op"], whole["calls"]) == ("Add", 80)
    assert whole["seconds"] == pytest.approx(sum(part["seconds"] for part in parts))


def test_gpu_figures_add_up():
    for rank, work in enumerate(("at(0, 100); kernel('a')", "at(0, 200); kernel('b')")):
        command = script(f"{work}; at(300, 400); kernel('a')")
        graphbloat("run", "--gpu", *command, env={**environment(), **place(rank, 3)})
    graphbloat("run", "--gpu", "true", env={"CUDA_INJECTION64_PATH": "other.so", **place(2, 3)})
    gpu = report()["gpu"]
    assert "rank 2 of 3" in gpu["problem"]
    assert (gpu["work"]["seconds"], gpu["work"]["busy_seconds"]) == pytest.approx((8e-4, 5e-4))
    assert [(row["name"], row["count"]) for row in gpu["work"]["by_kernel"]] == [("a", 3), ("b", 1)]
    kernels = [(event["pid"], event["name"]) for event in trace_events("kernel")]
    assert kernels == [(2, "a"), (2, "a"), (3, "b"), (3, "a")]


def test_a_trace_of_many_ranks_is_no_larger_than_that_of_one(habits):
    inside(habits, *["healthy 40000"] * 3)
    trace = json.loads(rendered("trace"))
    tracks = [event["pid"] for event in trace["traceEvents"] if event.get("cat") == "run"]
    assert trace["otherData"]["runs_per_slice"] == 2
    assert [tracks.count(track) for track in sorted(set(tracks))] == [20000] * 3


def test_the_gate_holds_for_the_largest_rank(habits):
    inside(habits, "bloat 20", "bloat 40", "bloat 30")
    assert graphbloat("check", "--baseline", "base.json", "--update").returncode == 1
    assert json.loads(Path("base.json").read_text())["largest"]["nodes"]["size"] == 41
    for job in (inside, outside):
        job(habits, "bloat 50", "bloat 40", "bloat 60")
        found = report("--baseline", "base.json", "--max-nodes", 55)["findings"]
        budgets = sorted((f["ranks"], f["cause"][:15]) for f in found if f["kind"] == "budget")
        assert budgets == [([0, 2], "it has 61 nodes"), ([2], "it has 61 nodes")]
    before = Path("base.json").read_text()
    graphbloat("check", "--baseline", "base.json", "--update", "graphbloat.2.db")
    assert Path("base.json").read_text() == before


SCRIPT = """import os
from miniflow_binding import add, one, run
rank = int(os.environ["RANK"])
for step in range(30):
    run(one)
    if rank == 0 or step == 0:
        run(add(one, one))
    if rank == 1:
        run(add(one, one))
"""


def test_lines_ids_and_ignore_files_are_of_the_whole_job(binding):
    """Each host has a folder of its own, and the two lines have the same text."""
    for rank in (0, 1, 2):
        write(f"host{rank}/train.py", SCRIPT)
        command = ("-o", "../graphbloat.%r.db", sys.executable, "train.py")
        graphbloat("run", *command, env=place(rank, 3), cwd=f"host{rank}")
    first, second = sorted(report()["findings"], key=lambda found: found["line"])
    assert [(f["kind"], f["line"], f["ranks"]) for f in (first, second)] == [
        ("growth", 7, [0]),
        ("growth", 9, [1]),
    ]
    assert first["id"] != second["id"]
    write("ignore", f"{second['id']}\nnowhere.py\n")
    document = report("--ignore", "ignore")
    assert [found["line"] for found in document["findings"] + document["suppressed"]] == [7, 9]
    (warning,) = document["warnings"]
    assert "nowhere.py" in warning
