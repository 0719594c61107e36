"""miniflow's op times are whole, and belong to the lines and name scopes of the forward pass."""

from harness import PROGRAMS, compile_program, graphbloat, marked, report


def test_a_session_that_is_never_freed_has_its_gradients_charged_to_forward():
    source = PROGRAMS / "miniflow_scopes.c"
    graphbloat("run", "--profile-ops", compile_program(source, "job", "-g"))
    document = report()
    calls = {one["op"]: one["calls"] for one in document["op_times"]["ops"]}
    assert calls["Tanh"] == 50
    by_line = {one["line"]: one["calls"] for one in document["op_times"]["lines"]}
    assert by_line[marked(source, "SQUASH")[0]] >= 2 * 50
    scopes = {one["path"]: one for one in document["profile"]["modules"]}
    assert {path: one["nodes"] for path, one in scopes.items()} == {"": 2, "net": 2, "net/out": 1}
    assert scopes["net/out"]["forward_seconds"] > 0 and scopes["net/out"]["backward_seconds"] > 0
