"""Real TensorFlow programs get the right verdict and lines, and TensorFlow's own counts.

The rules judge each process alone, so the programs run as the children of one job.
"""

import pytest
from corpus import account_of, corpus, counter, disguised
from harness import errors, marked, output_of, query, watch

PATHS = corpus("tf_session*/*")
SHARES = 3  # so that no one test is long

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
@pytest.mark.parametrize("share", range(SHARES))
def test_verdicts_lines_and_counts(share, python):
    paths = PATHS[share::SHARES]
    programs = disguised(path.read_text() for path in paths)
    command = [python, counter("count_operations.py"), *programs]
    output_of(*command)
    bare = [account_of(program) for program in programs]
    _, document = watch(*command)
    assert document["reasons"] == []
    assert {finding["file"] for finding in document["findings"]} <= set(map(str, programs))
    assert document["totals"]["nodes"] == sum(sum(own.ops_by_line.values()) for own in bare)
    for path, program, own in zip(paths, programs, bare, strict=True):
        print(path.stem)  # a failure then names its program
        assert account_of(program).output == own.output
        findings = [finding for finding in document["findings"] if finding["file"] == str(program)]
        check_program(path, program, {"findings": findings}, own.ops_by_line)


def check_program(path, program, document, ops_by_line):
    assert bool(errors(document)) == path.stem.startswith("bloat")
    assert sorted(finding["line"] for finding in errors(document)) == marked(path, "BLOAT")

    counts = {int(line): count for line, count in ops_by_line.items()}
    recorded = query(
        f"""SELECT line, sum(count) FROM births JOIN sites ON sites.id = births.site
            JOIN graphs ON graphs.id = graph JOIN processes ON processes.id = process
            WHERE unit = 'nodes' AND NOT is_function AND pid = {account_of(program).pid}
            GROUP BY line"""
    )
    assert dict(recorded) == counts
    for finding in document["findings"]:
        if finding["kind"] in ("growth", "late"):
            assert finding["added"] == counts[finding["line"]] == sum(finding["ops"].values())

    if path.stem in ADVICE:
        first = min(errors(document), key=lambda finding: finding["line"])
        loop, fix = ADVICE[path.stem]
        assert loop in program.read_text().splitlines()[first["loop"]["line"] - 1]
        assert fix in first["fix"]
