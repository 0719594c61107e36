"""Each format, read by a parser that is not ours, on a job whose every name is hostile."""

import json
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

import junitparser
import pytest
from harness import SCHEMA, graphbloat, query, rendered, report, trace_events, watch, write
from hostile import HOSTILE, watch_hostile_job
from markdown_it import MarkdownIt
from sarif_pydantic import Sarif

pytestmark = pytest.mark.usefixtures("binding")

GATE = ("--ignore", "ignore", "--max-nodes", "5")


@pytest.fixture
def job(binding):
    write(".git/HEAD", "")
    write("ignore", "known\n")
    return watch_hostile_job()


@pytest.mark.parametrize("format", ["text", "json", "html", "markdown", "sarif", "junit", "trace"])
def test_output_is_valid_utf8_with_no_escape_code(job, format):
    output = graphbloat("report", *GATE, "--format", format, text=False, errors=None).stdout
    assert "caf\u00e9" in output.decode() and b"\x1b" not in output and b"\xc2\x9b" not in output


def test_the_schema_refuses_a_report_that_lacks_a_field(job):
    document = report(*GATE)
    del document["findings"][0]["line"]
    assert not SCHEMA.is_valid(document)


def test_sarif_has_a_result_for_each_finding_that_is_not_ignored(job):
    document = report(*GATE)
    (run,) = Sarif.model_validate_json(rendered("sarif", *GATE)).runs
    assert [finding["kind"] for finding in document["findings"]] == ["growth", "budget", "late"]
    for result, finding in zip(run.results, document["findings"], strict=True):
        place = result.locations[0].physical_location
        assert unquote_to_bytes(place.artifact_location.uri) == bytes(job.relative_to(Path.cwd()))
        assert (result.rule_id, result.level) == (finding["kind"], finding["severity"])
        assert run.tool.driver.rules[result.rule_index].id == finding["kind"]
        assert result.partial_fingerprints["primaryLocationLineHash"] == finding["id"]
    (ignored,) = run.properties["suppressedResults"]
    assert ignored["partialFingerprints"]["graphbloatId/v1"] == document["suppressed"][0]["id"]
    assert ignored["suppressions"] == [{"kind": "external", "justification": "known"}]


def test_sarif_has_the_fields_that_github_requires(job):
    (run,) = json.loads(rendered("sarif", *GATE))["runs"]
    for rule in run["tool"]["driver"]["rules"]:
        for field in "shortDescription", "fullDescription", "help":
            assert 20 < len(rule[field]["text"]) <= 1024 and "(null)" not in rule[field]["text"]
    for result, finding in zip(run["results"], report(*GATE)["findings"], strict=True):
        assert result["locations"][0]["physicalLocation"]["region"] == {
            "startLine": finding["line"],
            "startColumn": 1,
            "endLine": finding["line"],
            "endColumn": len(finding["source"]) + 1,
            "snippet": {"text": finding["source"]},
        }


def test_a_sarif_message_has_links_to_its_related_lines_and_no_other_markup():
    job = "from miniflow_binding import *\nfor _ in range(30):\n    run(add(one, one))\n"
    watch(sys.executable, write("{0}[a](2).py", job))
    (result,) = json.loads(rendered("sarif"))["runs"][0]["results"]
    assert [related["id"] for related in result["relatedLocations"]] == [1]
    assert result["message"]["text"].endswith("\nloop: [{{0}}\\[a\\](2).py:2](1)")


def test_a_sarif_result_has_no_more_locations_than_github_shows():
    job = "from miniflow_binding import *\nrun(one)\n" + "run(add(one, one))\n" * 1200
    _, document = watch(sys.executable, write("job.py", job))
    (note,) = document["findings"]
    assert [other["line"] for other in note["related"]] == list(range(4, 1203))
    (result,) = json.loads(rendered("sarif"))["runs"][0]["results"]
    assert len(result["relatedLocations"]) == 98
    assert result["message"]["text"].endswith("\nand 1101 more in the JSON report")


def test_junit_has_a_case_for_each_finding(job):
    (suite,) = junitparser.JUnitXml.fromstring(rendered("junit", *GATE).encode())
    outcomes = [[type(result).__name__ for result in case.result] for case in suite]
    assert outcomes == [[], ["Failure"], ["Failure"], [], ["Skipped"]]
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 2, 0, 1)
    assert HOSTILE.partition("\x1b")[0] in list(suite)[1].name


def test_an_inconclusive_job_passes_in_no_format():
    watch("true")
    (run,) = Sarif.model_validate_json(rendered("sarif")).runs
    assert run.invocations[0].execution_successful is False
    (suite,) = junitparser.JUnitXml.fromstring(rendered("junit").encode())
    assert [type(case.result[0]) for case in suite] == [junitparser.Error]
    assert rendered("markdown").startswith("## graphbloat: inconclusive")


def tokens_of(markdown):
    tokens = MarkdownIt("commonmark", {"html": True}).enable("table").parse(markdown)
    return tokens + [child for token in tokens for child in token.children or []]


def test_markdown_has_the_users_text_only_as_code(job):
    watch(sys.executable, "-c", "import miniflow_binding as m; m.run(m.one)")
    Path("graphbloat.db").rename("small.db")
    comment = rendered("markdown", *GATE, "graphbloat.db.old")
    diff = graphbloat("diff", "--format=markdown", "small.db", "graphbloat.db.old").stdout
    for tokens in map(tokens_of, (comment, diff)):
        marked = {token.type for token in tokens if "script" in token.content} - {"inline"}
        assert {"code_inline"} <= marked <= {"code_inline", "fence"}
        assert any(
            HOSTILE.partition("\x1b")[0] in token.content
            for token in tokens
            if token.type == "code_inline"
        )
    cells = [token.type for token in tokens_of(diff)]
    assert cells.count("td_open") == 4 * (cells.count("tr_open") - 1) > 0


def test_the_trace_has_a_slice_for_each_run(habits):
    watch(habits, "bloat")
    events = trace_events()
    assert all(event.keys() >= {"ph", "name", "pid", "tid", "ts"} for event in events)
    slices = [event for event in events if event.get("cat") == "run"]
    runs = query("SELECT begin_ns, prepare_ns + execute_ns, graph_size FROM runs ORDER BY id")
    assert [
        (round(e["ts"] * 1e3), round(e["dur"] * 1e3), e["args"]["graph_size"]) for e in slices
    ] == runs
    live = [value for e in events if e["name"] == "live units" for value in e["args"].values()]
    assert max(live) == 100


def test_op_times_are_by_type_and_by_creating_line(habits):
    assert watch(habits, "bloat")[1]["op_times"] is None
    assert "creating line" in graphbloat("run", "--profile-ops", habits, "bloat").stderr
    times = report()["op_times"]
    assert {entry["op"]: entry["calls"] for entry in times["ops"]}["Add"] == 100
    assert {entry["function"]: entry["calls"] for entry in times["lines"]}["grow"] == 100
    assert (
        0 < sum(entry["seconds"] for entry in times["lines"]) <= report()["totals"]["run_seconds"]
    )
    assert "measured nothing" in graphbloat("run", "--profile-ops", "true").stderr


def test_the_page_says_when_its_excerpt_goes_on_in_another_file(binding):
    write("model.py", "from miniflow_binding import *\ndef step():\n    run(add(one, one))\n")
    watch(sys.executable, write("main.py", "import model\nfor _ in range(30):\n    model.step()\n"))
    excerpt = rendered("html").partition("<pre")[2].partition("</pre>")[0]
    assert excerpt.index("for _ in") < excerpt.index("model.py:3") < excerpt.index("run(add")
