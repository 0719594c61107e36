"""Each cause of a trace or a compile is named, and its advised fix stops the rebuilding.

The counts are the framework's own. A fixed program that runs twice as long builds no more.
"""

import re

import pytest
from corpus import account_of, corpus, counter
from harness import ROOT, marked, query, watch, write

STEPS = 12
COUNTERS = {
    "jax": ("count_compiles.py", "jax"),
    "torch": ("count_compiles.py", "torch"),
    "tensorflow": ("count_traces.py",),
}


def diffs_of(framework):
    text = (ROOT / f"tests/corpus/fixes/{framework}.diff").read_text()
    start, *parts = re.split(r"^@@ (.*)\n", text, flags=re.MULTILINE)
    return {code: start + diff for code, diff in zip(parts[::2], parts[1::2], strict=True)}


def side_of(diff, mark, steps):
    lines = [line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", mark)]
    return f"STEPS = {steps}\n" + "".join(lines)


def builds_of(program):
    account = account_of(program)
    return len(account.traced) if hasattr(account, "traced") else account.compiles


@pytest.mark.wheel
@pytest.mark.parametrize("framework", COUNTERS)
def test_the_advised_fix_stops_the_rebuilding(python, framework):
    sides = {"before": ("-", STEPS), "after": ("+", STEPS), "longer": ("+", 2 * STEPS)}
    programs = {
        code: [write(f"{name}{n}.py", side_of(diff, *side)) for name, side in sides.items()]
        for n, (code, diff) in enumerate(diffs_of(framework).items())
    }
    name, *arguments = COUNTERS[framework]
    _, document = watch(python, counter(name), *arguments, *sum(programs.values(), []))
    assert document["reasons"] == []

    def causes_in(program):
        """Notes of one cause are shown as one, whatever their files."""
        return {
            found["cause_code"]
            for found in document["findings"]
            if str(program) in [place["file"] for place in [found, *found["related"]]]
        }

    faults = {}
    for code, (before, after, longer) in programs.items():
        limit_is_raised = "fail_on_recompile_limit_hit" in after.read_text()
        counts = [builds_of(one) for one in (before, after, longer)]
        has_stopped = counts[1] == counts[2] and (counts[1] < counts[0] or limit_is_raised)
        if code not in causes_in(before) or code in causes_in(longer) or not has_stopped:
            faults[code] = causes_in(before), causes_in(longer), counts
    assert faults == {}


def test_every_cause_is_in_the_manual_and_has_its_fix_tried():
    table = (ROOT / "report/model/causes.c").read_text().partition("wordings[] = {")[2]
    table = table.partition("\n};")[0]
    of_builds = table.partition("/* Tensors are kept.")[0]
    manual = (ROOT / "docs/reference/causes.md").read_text()
    code = re.compile(r'^    \{"([a-z-]+)"', re.MULTILINE)
    assert set(re.findall(r"^\| `([a-z-]+)` ", manual, re.MULTILINE)) == set(code.findall(table))
    tried = {code for framework in COUNTERS for code in diffs_of(framework)}
    assert set(code.findall(of_builds)) - tried == {"unknown"}


@pytest.mark.wheel
def test_a_graph_break_is_a_note_at_its_line_and_no_recompile(python):
    (source,) = corpus("torch_compile/clean_two_graph_breaks")
    _, document = watch(python, source)
    notes = [(found["kind"], found["severity"], found["line"]) for found in document["findings"]]
    assert notes == [("graph-break", "note", line) for line in marked(source, "NOTE")]
    assert (document["verdict"], query("SELECT count(*) FROM builds")) == ("clean", [(3,)])
