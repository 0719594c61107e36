"""Real PyTorch programs get the right verdict and lines, and PyTorch's own counts."""

import json
import os
import signal
from pathlib import Path

import pytest
from corpus import account_of, corpus, counter, disguised
from harness import (
    GRAPHBLOAT,
    PROGRAMS,
    errors,
    graphbloat,
    marked,
    output_of,
    query,
    reasons,
    rendered,
    report,
    started,
    watch,
    write,
)

pytestmark = pytest.mark.torch

# Live nodes that next_functions does not lead to: inside CopySlices, or held by a saved tensor.
HIDDEN = {"bloat_generation": 400, "bloat_replay_buffer": 119}

# Iterations, nodes kept by each, and words of the fix.
COSTS = {
    "bloat_epoch_loss_sum": (200, 8, "total += loss.item()"),
    "bloat_hidden_state_carried": (120, 6, "state = state.detach()"),
    "bloat_history_list": (300, 9, "torch.no_grad()"),
    "bloat_norm_running_stats": (300, 6, "0.05 * mean).detach()"),
    "bloat_epoch_list": (16, 8, "losses.append(loss.item())"),
    "bloat_occasional_metrics": (10, 8, '{"loss": loss.item()}'),
    "bloat_predictions": (100, 6, "torch.no_grad()"),
    "bloat_replay_buffer": (120, 10, "= model(torch.randn(4)).detach()"),
    "bloat_warm_up_history": (70, 4, "history.append(loss.item())"),
    "bloat_autocast_predictions": (40, 5, "torch.no_grad()"),
    "bloat_three_steps": (3, 9, "total = total + loss.item()"),
}
assert set(COSTS) <= {path.stem for path in corpus("autograd*/*")}


def live_nodes(pid):
    return query(
        f"""SELECT total(live) FROM autograd_sites JOIN graphs ON graphs.id = graph
            JOIN processes ON processes.id = process WHERE pid = {pid}"""
    )[0][0]


@pytest.mark.parametrize("folder", ["autograd", "autograd_training_loops", "autograd_apis"])
def test_verdicts_lines_counts_and_results(folder, python):
    paths = {path.stem: path for path in corpus(f"{folder}/*")}
    copies = dict(zip(paths, disguised(path.read_text() for path in paths.values()), strict=True))
    command = [python, counter("count_autograd_nodes.py"), *copies.values()]
    output_of(*command)
    bare = {name: account_of(copy) for name, copy in copies.items()}
    _, document = watch(*command)
    assert document["reasons"] == []

    blamed = {name: [] for name in paths}
    for finding in document["findings"]:
        (name,) = [name for name, copy in copies.items() if finding["file"] == str(copy)]
        blamed[name].append(finding["line"])
        assert (finding["runtime"], finding["unit"]) == ("pytorch", "autograd-nodes")
        assert finding["added"] == sum(finding["ops"].values())
        if name in COSTS:
            iterations, nodes, fix = COSTS[name]
            assert (finding["iterations"], finding["per_iteration"]) == (iterations, nodes)
            assert fix in finding["fix"]
    assert blamed == {name: marked(path, "BLOAT") for name, path in paths.items()}

    for name, copy in copies.items():
        own = account_of(copy)
        assert own.output == bare[name].output != "", name
        assert live_nodes(own.pid) == own.live + HIDDEN.get(name, 0), name


@pytest.mark.wheel
@pytest.mark.parametrize("library", ["transformers", "lightning"])
def test_a_librarys_loop_is_clean_and_a_leak_in_a_callback_is_the_users(library, python):
    program = PROGRAMS / "trainers.py"
    _, document = watch(python, program, library)
    assert document["reasons"] == []
    assert document["totals"]["runs"] >= 100
    places = sorted((finding["file"], finding["line"]) for finding in document["findings"])
    assert places == [(str(program), line) for line in marked(program, library)]


SUMS = """\
import sys, torch
weight = torch.ones(1000, requires_grad=True)
total = state = 0
kept = []
for step in range(int(sys.argv[1])):
    loss = weight.exp().sum()  # forward
    loss.backward()
    total = total + loss  # sum
    kept.append(weight.tanh())  # kept
    for _ in range(int(sys.argv[2])):
        state = state + weight
    state.sum().backward(retain_graph=True)
"""


def test_every_report_covers_the_unit(python):
    job = write("job.py", SUMS)
    result = graphbloat("run", "--finalize", "-o", "old.db", "--", python, job, 200, 1)
    assert result.returncode == 0, result.stderr
    document = report("old.db")
    assert document["totals"]["autograd_nodes"] == 200 * 6
    assert document["totals"]["runs"] == 200 * 2
    by_line = {finding["line"]: finding for finding in report("--strict", "old.db")["findings"]}
    (forward,), (summing,), (keeping,) = (marked(SUMS, mark) for mark in ("forward", "sum", "kept"))
    assert sorted(by_line) == [summing, keeping, keeping + 2]

    total, kept = by_line[summing], by_line[keeping]
    assert (total["ops"], total["bytes"], total["loop"]["line"]) == ({"AddBackward0": 200}, 0, 5)
    assert [(each["role"], each["line"], each["added"]) for each in total["related"]][0] == (
        ("forward", forward, 400)
    )
    assert (kept["ops"], kept["bytes"]) == ({"TanhBackward0": 200}, 200 * 4000)
    assert (kept["cause_code"], kept["kept_bytes"]) == ("tensor-stored", 200 * 4000)
    assert total["first_run_seconds"] > 0 and total["last_run_seconds"] > 0
    assert query("SELECT min(graph_size), max(graph_size) FROM runs", "old.db") == [(3, 202)]
    assert "+4.0 kB and 1 autograd node per iteration, 200 times: 800 kB kept" in rendered(
        "text", "old.db"
    )
    assert 'id="live"' in rendered("html", "old.db")
    assert query("SELECT sum(change) FROM autograd_changes", "old.db") == [(200 * 5,)]

    ignore = write("ignore", "\n".join(finding["id"] for finding in by_line.values()))
    gate = ["--ignore", ignore, "--baseline", "baseline.json"]
    assert graphbloat("check", *gate, "--update", "old.db").returncode == 0
    assert json.loads(Path("baseline.json").read_text())["largest"]["autograd-nodes"]["size"] == 2

    watch(python, job, 2, 3)
    changes = json.loads(graphbloat("diff", "--format=json", "old.db", "graphbloat.db").stdout)
    assert len(changes["fixed_findings"]) == 3
    (over,) = errors(report(*gate))
    assert (over["kind"], over["line"]) == ("budget", keeping + 2)


def test_growth_after_many_rollouts_is_blamed_or_doubted(python):
    source = """\
import torch
weight = torch.ones(4, requires_grad=True)
stage = "torch.stack([weight.exp() for _ in range(70)]).sum().backward()"
for number in range(60):
    exec(compile(stage, f"stage{number}.py", "exec"))
total = 0
for _ in range(30):
    loss = weight.exp().sum()
    loss.backward()
    total = total + loss  # sum
outputs = [weight.tanh() for _ in range(40)]
"""
    _, document = watch(python, write("job.py", source))
    assert [finding["line"] for finding in document["findings"]] == marked(source, "sum")
    assert reasons(document) == ["unobserved"]


def test_an_evaluation_loop_is_warned_of_and_reported_after_a_kill(python):
    source = """\
import os, sys, torch
layer, outputs = torch.nn.Linear(4, 4), []
for _ in range(1500):
    outputs.append(layer(torch.ones(4)))
print(os.getpid(), flush=True)
sys.stdin.read()
"""
    with started(GRAPHBLOAT, "run", "--", python, "-c", source) as job:
        pid = int(job.stdout.readline())
        assert any("warning: outputs keeps" in line for line in job.stderr)
        os.kill(pid, signal.SIGKILL)
        job.communicate()
    document = report()
    (finding,) = document["findings"]
    assert (document["verdict"], reasons(document)) == ("bloat", ["job-killed"])
    assert finding["source"].strip() == "outputs.append(layer(torch.ones(4)))"
    assert "torch.no_grad()" in finding["fix"]
    assert 1400 <= finding["iterations"] <= 1500


@pytest.mark.wheel
def test_a_notebook_cell_is_blamed_and_what_the_compiler_keeps_is_not(python):
    write(
        "job.py",
        """
        from IPython.core.interactiveshell import InteractiveShell
        InteractiveShell.instance().run_cell('''
        import torch
        layer, losses = torch.nn.Linear(4, 1), []
        compiled = torch.compile(layer, backend="aot_eager", dynamic=False)
        for rows in range(1, 7):
            compiled(torch.ones(rows, 4)).sum().backward()
        for step in range(30):
            loss = compiled(torch.ones(1, 4)).sum()
            loss.backward()
            losses.append(loss)
        ''').raise_error()
        """,
    )
    _, document = watch(python, "job.py", env={"IPYTHONDIR": "."})
    (finding,) = [each for each in document["findings"] if each["unit"] == "autograd-nodes"]
    assert finding["source"].strip() == "losses.append(loss)"
