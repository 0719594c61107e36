"""The five examples get their findings when naive, and none when fixed."""

import re

import pytest
from harness import BUILD, ROOT, execute, graphbloat, report, watch

# For each kind of finding, a piece of a line that must be blamed.
MISTAKES = {
    "lr_decay": {"growth": "mf_assign("},
    "weight_loading": {"growth": "mf_assign(", "session-use": "mf_session_new_on("},
    "many_small_runs": {"run-overhead": "mf_run("},
    "grid_search": {"growth": "mf_momentum("},
    "in_graph_loop": {"growth": "mf_enqueue(", "outside-loop": "mf_sgd("},
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_naive_form_is_reported_and_the_fixed_one_is_clean(name):
    source = ROOT / f"runtime/examples/{name}.c"
    naive, document = watch(BUILD / "examples" / name, "naive")
    assert {finding["kind"] for finding in document["findings"]} == set(MISTAKES[name])
    assert {finding["file"] for finding in document["findings"]} == {str(source)}
    lines = source.read_text().splitlines()
    for kind, piece in MISTAKES[name].items():
        blamed = [lines[f["line"] - 1] for f in document["findings"] if f["kind"] == kind]
        assert any(piece in line for line in blamed), blamed

    fixed, document = watch(BUILD / "examples" / name, "fixed")
    assert (document["verdict"], document["findings"]) == ("clean", [])
    if name == "in_graph_loop":
        assert fixed.stdout == "y = 3.00 x + 0.50\n"
        assert float(naive.stdout.split()[2]) < 0.3
    else:
        assert naive.stdout == fixed.stdout != ""


def figures(name, form, pattern, stream="stdout"):
    result = execute(BUILD / "examples" / name, form)
    return [float(text) for text in re.findall(pattern, getattr(result, stream))]


def test_the_models_learn():
    losses = figures("lr_decay", "fixed", r"loss (\S+)")
    assert losses[-1] < losses[0] / 100
    assert figures("many_small_runs", "fixed", r"= (\S+)") == pytest.approx([0, 1, 1, 0], abs=0.05)


def test_the_saved_graph_grows_only_when_naive():
    first, middle, last = figures("weight_loading", "naive", r"(\d+) bytes", "stderr")
    assert last - middle == middle - first > 100_000
    assert len(set(figures("weight_loading", "fixed", r"(\d+) bytes", "stderr"))) == 1


@pytest.mark.parametrize("form", ["naive", "fixed"])
def test_the_profile_counts_every_call_in_or_out_of_a_loop(form):
    graphbloat("run", "--profile-ops", BUILD / "examples/many_small_runs", form)
    document = report()
    ops = {each["op"]: each for each in document["op_times"]["ops"]}
    steps, variables = 20_000, 4
    assert ops["ApplyGradientDescent"]["calls"] == variables * steps
    assert ops["Tanh"]["calls"] == steps + 1
    assert 0 < sum(each["seconds"] for each in ops.values()) <= document["totals"]["run_seconds"]


def test_an_example_explains_its_usage():
    result = execute(BUILD / "examples/lr_decay", "careless")
    assert (result.returncode, result.stdout) == (2, "")
    assert "naive or fixed" in result.stderr
