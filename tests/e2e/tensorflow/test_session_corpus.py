"""Real TensorFlow programs get the right verdict and lines, and TensorFlow's own counts."""

import json
from pathlib import Path

import pytest
from corpus import corpus, disguised
from harness import PROGRAMS, errors, marked, query, started, watch

PATHS = corpus("tf_session*/*")

# By program: the loop's text, and words of the fix, for the first marked line.
ADVICE = {
    "bloat_enqueue_data": ("for _ in range(30)", "as a constant"),
    "bloat_lr_assign": ("for start in", "assign op"),
    "bloat_load_weights": ("for _ in range(30)", "initializer"),
    "bloat_predict_softmax": ("for _ in range(100)", "once"),
    "bloat_saver_per_checkpoint": ("for step in", "Saver"),
    "bloat_thread_fetch_slice": ("for step in iter", "slice"),
    "bloat_import_per_request": ("for request in", "import the graph once"),
    "bloat_dataset_per_epoch": ("for _ in range(12)", "dataset"),
    "bloat_summary_per_step": ("for step in", "summary"),
    "bloat_graph_per_request": ("for index in", "graph and its session once"),
}
assert set(ADVICE) <= {path.stem for path in PATHS}


@pytest.mark.tensorflow
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_verdict_lines_and_counts(path, python):
    (program,) = disguised([path.read_text()])
    with started(python, PROGRAMS / "count_operations.py", program, "counts.json") as bare:
        wrapped, document = watch(python, program)
        output, complaints = bare.communicate()
    assert bare.returncode == 0, complaints
    assert wrapped.stdout == output

    assert document["reasons"] == []
    assert document["verdict"] == path.stem.partition("_")[0]
    assert sorted(finding["line"] for finding in errors(document)) == marked(path, "BLOAT")

    counts = {int(line): n for line, n in json.loads(Path("counts.json").read_text()).items()}
    recorded = query(
        """SELECT line, sum(count) FROM births JOIN sites ON sites.id = births.site
           JOIN graphs ON graphs.id = graph
           WHERE unit = 'nodes' AND NOT is_function GROUP BY line"""
    )
    assert dict(recorded) == counts
    assert document["totals"]["nodes"] == sum(counts.values())
    for finding in document["findings"]:
        assert finding["file"] == str(program)
        if finding["kind"] in ("growth", "late"):
            assert finding["added"] == counts[finding["line"]] == sum(finding["ops"].values())

    if path.stem in ADVICE:
        first = min(errors(document), key=lambda finding: finding["line"])
        loop, fix = ADVICE[path.stem]
        assert loop in program.read_text().splitlines()[first["loop"]["line"] - 1]
        assert fix in first["fix"]
