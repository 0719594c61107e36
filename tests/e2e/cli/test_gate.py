"""Baselines, budgets, ignore files, --strict, --finalize and diff."""

import json
import sys
from pathlib import Path

import pytest
from harness import assert_refused, errors, graphbloat, marked, query, reasons, report, watch, write

pytestmark = pytest.mark.usefixtures("binding")

BASELINE = ("--baseline", "baseline.json")

MODEL = """import sys
from miniflow_binding import add, one, run
layers, steps, leaks = map(int, sys.argv[1:])
top = one
for _ in range(layers):
    top = add(top, one)  # LAYER
def leak():
    run(add(one, one))  # LEAK
for step in range(steps):
    run(top)
    if step >= steps - leaks:
        leak()
"""
(LAYER,), (LEAK,) = marked(MODEL, "LAYER"), marked(MODEL, "LEAK")


def train(*options, layers=99, steps=20, leaks=0):
    return graphbloat(
        "run", *options, "--", sys.executable, write("job.py", MODEL), layers, steps, leaks
    )


def check(*options):
    return graphbloat("check", *options).returncode


TENSORFLOW_MODEL = """import numpy as np
import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
top = x = tf.placeholder(tf.float32, [4])
for _ in range(20):
    top = tf.tanh(top * 0.9)
# MORE LAYERS
rate = tf.Variable(0.1)
with tf.Session() as sess:
    sess.run(rate.initializer)
    for step in range(30):
        sess.run(top, {x: np.ones(4)})
        # IN THE LOOP
"""


@pytest.mark.tensorflow
def test_the_life_of_a_pull_request(python, monkeypatch, tmp_path):
    def push(checkout, source, *gate):
        write(tmp_path / checkout / ".git/HEAD", "")
        monkeypatch.chdir(tmp_path / checkout)
        return graphbloat(
            "run", "--check", *baseline, *gate, python, write("model/train.py", source)
        )

    baseline = ("--baseline", tmp_path / "baseline.json")
    assert push("main", TENSORFLOW_MODEL, "--update").returncode == 0
    written = baseline[1].read_text()

    moved = "\n\n" + TENSORFLOW_MODEL.replace("range(30)", "range(75)")
    assert push("branch", moved).returncode == 0
    assert check(*baseline, "--update") == 0
    assert baseline[1].read_text() == written

    larger = moved.replace("# MORE LAYERS", "top = tf.sigmoid(tf.square(top))  # NEW")
    failed = push("branch", larger)
    assert failed.returncode == 1
    assert f"model/train.py:{marked(larger, 'NEW')[0]} in <module> grew by 2 nodes" in failed.stderr
    allowed = (*baseline, "--max-growth", "5")
    assert check(*allowed) == 0

    leaky = larger.replace("# IN THE LOOP", "sess.run(rate.assign(0.2))  # LEAK")
    assert push("branch", leaky, "--max-growth", "5").returncode == 1
    growth = errors(report(*allowed))[0]
    assert (growth["kind"], [growth["line"]]) == ("growth", marked(leaky, "LEAK"))

    write("ignore", f"{growth['id']}  # known, and to be mended\n")
    assert check(*allowed, "--ignore", "ignore") == 0
    assert [found["id"] for found in report(*allowed, "--ignore", "ignore")["suppressed"]] == [
        growth["id"]
    ]
    assert check(*baseline, "--ignore", "ignore") == 1


def test_budgets_are_exact_and_inclusive():
    assert train("--check", *BASELINE, "--update").returncode == 0
    train(layers=128)
    allowances = ("28.999999", "29", "29%")
    assert [check(*BASELINE, "--max-growth", growth) for growth in allowances] == [1, 0, 0]
    assert [check("--max-nodes", nodes) for nodes in (0, 128, 129)] == [1, 1, 0]
    (finding,) = errors(report(*BASELINE))
    assert (finding["kind"], finding["line"], finding["added"]) == ("budget", LAYER, 29)
    assert [(line["role"], line["line"], line["added"]) for line in finding["related"]] == [
        ("grew", LAYER, 29)
    ]
    train(layers=5)
    assert check(*BASELINE) == 0


def test_the_budget_is_on_the_largest_graph_and_not_on_all_together(habits):
    watch("sh", "-c", f"{habits} healthy; {habits} healthy")
    assert (report()["totals"]["nodes"], check("--max-nodes", 1)) == (2, 0)


SHARED_HELPER = """import os, sys
from miniflow_binding import add, one, run
layers, steps = map(int, sys.argv[1:])
def layer(x):
    return add(x, one)
top = one
for _ in range(layers):
    top = layer(top)
run(top)
for _ in range(steps):
    run(layer(one))
if os.fork() == 0:
    run(add(top, top))
    os._exit(0)
os.wait()
"""


def test_ignoring_a_leak_excuses_only_the_leak_also_in_a_forked_child():
    def gate(layers, steps, *options):
        command = [sys.executable, write("job.py", SHARED_HELPER), layers, steps]
        return graphbloat(
            "run", "--check", "--ignore", write("ignore", "layer"), *BASELINE, *options, *command
        )

    assert gate(10, 30, "--update").returncode == 0
    nodes = json.loads(Path("baseline.json").read_text())["largest"]["nodes"]
    assert nodes["size"] == sum(line["count"] for line in nodes["lines"]) == 12
    assert [gate(10, steps).returncode for steps in (2, 90)] == [0, 0]
    assert "job.py:5 in layer grew by 40 nodes" in gate(50, 30).stderr


def test_an_edited_line_is_not_said_to_have_grown():
    source = MODEL.replace("# LAYER", "# caf\udce9")
    command = ["--", sys.executable, "job.py", 99, 20, 0]
    write("job.py", "# coding: latin-1\n" + source)
    assert graphbloat("run", "--check", *BASELINE, "--update", *command).returncode == 0
    edited = source.replace("add(top, one)", "add(one, top)").replace(
        "def leak", "add(one, one)\ndef leak"
    )
    write("job.py", "# coding: latin-1\n" + edited)
    graphbloat("run", *command)
    (finding,) = errors(report(*BASELINE))
    assert [(line["line"], line["added"]) for line in finding["related"]] == [(LAYER + 2, 1)]


def test_a_comment_keeps_an_id_and_a_line_that_got_worse_is_not_fixed():
    train("-o", "old.db", leaks=2)
    train("-o", "new.db", leaks=20)
    changes = json.loads(graphbloat("diff", "--format=json", "old.db", "new.db").stdout)
    assert (len(changes["new_findings"]), changes["fixed_findings"]) == (1, [])
    graphbloat("run", sys.executable, write("job.py", MODEL.replace("LEAK", "known")), 9, 20, 20)
    assert errors(report())[0]["id"] == errors(report("new.db"))[0]["id"]


def test_a_baseline_is_sorted_and_has_nothing_of_the_run_or_the_machine():
    train("--check", *BASELINE, "--update")
    text = Path("baseline.json").read_text()
    nodes = json.loads(text)["largest"]["nodes"]
    assert (nodes["size"], [line["count"] for line in nodes["lines"]]) == (100, [1, 99])
    assert nodes["lines"] == sorted(nodes["lines"], key=lambda line: line["source"])
    assert {line["file"] for line in nodes["lines"]} == {"job.py"}
    assert str(Path.cwd()) not in text


def test_update_refuses_an_inconclusive_capture_and_a_file_that_is_no_baseline():
    watch("true")
    result = graphbloat("check", *BASELINE, "--update")
    assert (result.returncode, Path("baseline.json").exists()) == (3, False)
    assert "was not updated" in result.stderr
    train()
    write("baseline.json", '{"name": "mine"}')
    assert_refused(graphbloat("check", *BASELINE, "--update"), 2, "not a graphbloat baseline")
    write("baseline.json", '<<<<<<< ours\n{"graphbloat_baseline": 1,')
    assert (check(*BASELINE), check(*BASELINE, "--update"), check(*BASELINE)) == (2, 0, 0)


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "spaces": lambda text: ("\n" + text).replace("\n", " \t\n\n  ").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_edited_files_read_the_same_however_they_were_saved(form):
    train("--check", *BASELINE, "--update")
    train(layers=100, leaks=20)
    write("ignore", "leak\n# a comment\n")
    expected = report(*BASELINE, "--ignore", "ignore")
    assert [len(expected[key]) for key in ("findings", "suppressed", "warnings")] == [1, 1, 0]
    for path in map(Path, ("baseline.json", "ignore")):
        path.write_bytes(SAVED_AS[form](path.read_text()))
    assert report(*BASELINE, "--ignore", "ignore") == expected


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("--ignore", b"fine\nbad\x00\n", "file:2: the ignore file is not text"),
        ("--ignore", b"\n\ncaf\xe9.py\n", "file:3: the pattern"),
        ("--ignore", b"model[.py\n", "never closed"),
        ("--ignore", b"<<<<<<< ours\n", "merge conflict"),
        ("--ignore", b"#" * (16 * 2**20 + 1), "larger than 16 MB"),
        ("--baseline", b" " * (16 * 2**20 + 1), "larger than 16 MB"),
        ("--baseline", b"[" * 10**6, "nested"),
        ("--baseline", b"\n", "empty"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_a_malformed_file_gets_its_cause_before_the_job_runs(option, content, cause):
    Path("file").write_bytes(content)
    assert_refused(graphbloat("run", "--check", option, "file", "touch", "ran"), 125, cause)
    assert_refused(graphbloat("check", option, "file"), 2, cause)
    assert not Path("ran").exists()


def test_an_ignored_finding_stays_visible_and_an_idle_pattern_is_warned_of():
    write("ignore", "job.py:leak\n\nno_such_function\n")
    result = train("--check", "--ignore", "ignore", leaks=20)
    assert result.returncode == 0
    assert f"suppressed: growth at job.py:{LEAK} in leak, by 'job.py:leak'" in result.stderr
    assert "warning: ignore:3: the pattern 'no_such_function' matches no finding" in result.stderr


def test_strict_fails_on_one_late_addition():
    train(leaks=1)
    assert (check(), check("--strict")) == (0, 1)
    assert [(found["kind"], found["line"]) for found in errors(report("--strict"))] == [
        ("late", LEAK)
    ]
    assert train("--check", "--strict").returncode == 0


def test_finalize_stops_at_the_first_addition_after_its_runs():
    result = train("--quiet", "--finalize", leaks=5)
    assert result.returncode == 1
    assert f"  at job.py:{LEAK} in leak\n  at job.py:12 in <module>\n" in result.stderr
    assert (report()["totals"]["runs"], report()["totals"]["nodes"], check()) == (16, 101, 1)
    assert train("--finalize=16", leaks=5).returncode == 1
    assert query("SELECT count(*) FROM runs") == [(16,)]
    assert train("--finalize=17", leaks=5).returncode == 1
    assert query("SELECT count(*) FROM runs") == [(18,)]
    assert train("--finalize").returncode == 0


def test_finalize_in_a_child_ends_the_whole_job(habits):
    result = graphbloat("run", "--finalize", "sh", "-c", f"{habits} bloat; while :; do :; done")
    assert (result.returncode, reasons(report())) == (1, ["job-failed"])


def test_diff_matches_moved_lines_and_finds_what_is_new_or_fixed():
    train("-o", "old.db", steps=10)
    graphbloat("run", "-o", "new.db", sys.executable, write("job.py", "\n" + MODEL), 102, 20, 20)
    changes = json.loads(graphbloat("diff", "--format", "json", "old.db", "new.db").stdout)
    assert [
        (
            line["line"],
            line["old"]["added"],
            line["new"]["added"],
            line["old"]["runs"],
            line["new"]["runs"],
        )
        for line in changes["lines"]
    ] == [(LEAK + 1, 0, 20, 0, 20), (LAYER + 1, 99, 102, 0, 0), (11, 0, 0, 10, 20)]
    assert ([found["line"] for found in changes["new_findings"]], changes["fixed_findings"]) == (
        [LEAK + 1],
        [],
    )
    backwards = graphbloat("diff", "new.db", "old.db")
    assert backwards.returncode == 0
    assert f"fixed: growth at job.py:{LEAK + 1} in leak" in backwards.stdout
    assert "102 -> 99 (-3)" in backwards.stdout
    watch("false", status=1)
    assert "may only be unseen" in graphbloat("diff", "new.db", "graphbloat.db").stdout
