"""Two jobs with one name get a clear refusal, and a report during a run is consistent."""

import contextlib
import json
import os

import pytest
from fault_checks import RUNS_PER_NODE, WAYS, assert_exact, await_pause, files, resume, run_unharmed
from harness import assert_refused, eventually, graphbloat, reasons, rendered, started

IN_USE = "a running job is using it"


def test_a_second_job_is_refused_and_the_first_is_undisturbed(job, way):
    with started(*way, *job, "grow=100", "pause", "grow=100") as first:
        await_pause(first)
        assert_refused(graphbloat("run", *job, "work=1"), 125, "graphbloat.db", IN_USE)
        (line,) = run_unharmed(WAYS["preloaded"], *job, "work=1").stderr.splitlines()
        assert "not recording" in line and IN_USE in line
        first.communicate()
    assert_exact(job, 200, 200)
    assert files() == ["graphbloat.db"]


@pytest.mark.parametrize("attempt", range(3))
def test_of_jobs_that_start_together_just_one_gets_the_name(steps, way, attempt):
    with contextlib.ExitStack() as stack:
        rivals = [
            stack.enter_context(started(*way, steps, f"grow={100 + index}", "pause"))
            for index in range(6)
        ]
        for rival in rivals:
            rival.stdout.readline()  # it has recorded, or has been refused
        said = [rival.communicate()[1] for rival in rivals]
    (winner,) = [index for index, text in enumerate(said) if IN_USE not in text]
    assert_exact([steps], 100 + winner, 100 + winner)
    assert files() == ["graphbloat.db"]


def test_each_report_during_a_run_shows_the_job_up_to_some_moment(job, way):
    rounds, nodes, seen = 10, 100, 0
    with started(*way, *job, *["pause", f"train={nodes}"] * rounds, "pause") as process:
        eventually(lambda: os.path.exists("graphbloat.db"))  # it is named once the job has started
        for _ in range(rounds):
            await_pause(process)
            resume(process)
            document = json.loads(rendered("json"))
            runs, added = document["totals"]["runs"], document["totals"]["nodes"] - 1
            assert seen <= runs and reasons(document)[0] == "unfinished"
            assert (added - 1) * RUNS_PER_NODE <= runs <= max(added, 0) * RUNS_PER_NODE
            assert all(
                finding["added"] == added
                for finding in document["findings"][:1]
                if finding["kind"] == "growth"
            )
            seen = runs
        process.communicate()
    assert_exact(job, rounds * nodes * RUNS_PER_NODE, rounds * nodes)
