"""CUDA Graphs as a watched runtime, on the stand-in driver."""

from pathlib import Path

import pytest
from harness import BUILD, ROOT, errors, execute, marked, query, rendered
from stand_in_gpu import STAND_INS, kernels, script, watch_gpu

EXAMPLE = BUILD / "examples/cuda_graph"
SOURCE = ROOT / "runtime/examples/cuda_graph.cu"


def first_line_with(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("mode", "kind", "call", "fix", "count"),
    [
        ("naive", "growth", "cudaGraphAddKernelNode", "KernelNodeSetParams", 200 * 201 // 2),
        ("churn", "churn", "cudaStreamBeginCapture", "cudaGraphExecUpdate", 200),
    ],
)
def test_the_examples_mistakes_are_found_at_their_lines(mode, kind, call, fix, count):
    _, document = watch_gpu(EXAMPLE, mode, options=["--check"], status=1)
    (found,) = errors(document)
    assert (found["kind"], found["runtime"], found["unit"]) == (kind, "cuda-graphs", "nodes")
    assert (Path(found["file"]).name, found["line"]) == (SOURCE.name, first_line_with(call))
    assert (found["added"], found["iterations"], found["ops"]) == (200, 200, {"Kernel": 200})
    assert fix in found["fix"]
    assert (document["totals"]["nodes"], document["totals"]["runs"]) == (200, 200)
    assert kernels(document) == count


def test_the_fixed_example_is_clean_and_each_launch_has_its_kernel():
    _, document = watch_gpu(EXAMPLE, "fixed", options=["--check"])
    assert (document["findings"], document["totals"]["nodes"]) == ([], 1)
    (launch,) = document["gpu"]["work"]["by_signature"]
    assert (launch["runs"], launch["busy_seconds"]) == (200, pytest.approx(200 * 10e-6))


@pytest.mark.parametrize("level", ["O0", "O2"])
def test_a_captured_launch_is_blamed_on_its_own_line_and_not_on_what_nvcc_generates(level):
    source = ROOT / "tests/programs/captured_launches.cu"
    found = errors(watch_gpu(STAND_INS / f"captured-{level}")[1])
    places = sorted((Path(each["file"]).name, each["line"]) for each in found)
    assert places == [(source.name, line) for line in marked(source, "blamed")]


def test_the_example_fails_clearly_with_no_device():
    result = execute(EXAMPLE, "fixed", env={"CUDA_VISIBLE_DEVICES": ""})
    assert (result.returncode, result.stdout) == (1, "")
    assert "there is no CUDA driver or device" in result.stderr


BLOAT = {
    "capturing into a live graph": (
        "growth",
        {"Kernel": 30},
        """
        graph = create()
        for step in range(30):
            begin_capture(graph)
            kernel()  # blamed
            end_capture()
            launch_once(graph)
        """,
    ),
    "adding to a graph whose old executable is launched": (
        "growth",
        {"ChildGraph": 30},
        """
        graph, child = capture(1), capture(5)
        executable = instantiate(graph)
        for step in range(30):
            add_child(graph, child)  # blamed
            launch(executable)
        """,
    ),
    "capturing as PyTorch does, which frees the graph before the launch": (
        "churn",
        {"Kernel": 30, "MemAlloc": 30},
        """
        for step in range(30):
            begin_capture()  # blamed
            allocate(); kernel()
            graph = end_capture()
            executable = instantiate(graph)
            destroy(graph)
            launch(executable)
        """,
    ),
    "cloning for each launch": (
        "churn",
        {},
        """
        graph = capture(3)
        for step in range(30):
            launch_once(clone(graph))  # blamed
        """,
    ),
}


@pytest.mark.parametrize(("kind", "ops", "source"), BLOAT.values(), ids=BLOAT)
def test_bloat_is_found(kind, ops, source):
    (found,) = errors(watch_gpu(*script(source))[1])
    assert (found["kind"], found["ops"]) == (kind, ops)
    assert [found["line"]] == marked(Path("job.py"), "blamed")


HEALTHY = {
    "capturing once": (
        3,
        """
        executable = instantiate(clone(capture(3)))
        for step in range(100):
            kernel(); launch(executable)
        """,
    ),
    "updating one executable from new captures": (
        3 + 300,
        """
        executable = instantiate(capture(3))
        for step in range(100):
            graph = capture(3)
            update(executable, graph); destroy(graph); launch(executable)
        """,
    ),
    "capturing ahead for many batch sizes": (
        200,
        """
        for executable in [instantiate(capture(2)) for size in range(100)]:
            launch(executable)
        """,
    ),
    "replacing a node": (
        2,
        """
        graph = capture(1)
        executable = instantiate(graph)
        for step in range(100):
            node = add_kernel(graph)
            update(executable, graph); launch(executable); remove_node(node)
        """,
    ),
    "calls that fail": (
        1,
        """
        end_capture(); instantiate(None); launch(None)
        executable = instantiate(capture(1))
        for step in range(100):
            launch(executable)
        """,
    ),
}


@pytest.mark.parametrize(("nodes", "source"), HEALTHY.values(), ids=HEALTHY)
def test_healthy_use_is_clean(nodes, source):
    _, document = watch_gpu(*script(source), options=["--check"])
    assert [found for found in document["findings"] if found["kind"] != "session-use"] == []
    assert (document["totals"]["nodes"], document["totals"]["runs"]) == (nodes, 100)


def test_instantiating_one_graph_again_and_again_is_a_note():
    _, document = watch_gpu(*script("graph = capture(2)\nfor _ in range(9): launch_once(graph)"))
    (found,) = document["findings"]
    assert (document["verdict"], found["kind"]) == ("clean", "session-use")
    assert "instantiate the graph once" in found["fix"]
    assert query("SELECT count(*) FROM runs WHERE prepare_ns > 0") == [(9,)]


def test_added_nodes_are_counted_even_if_cupti_does_not_announce_them():
    (found,) = errors(watch_gpu(EXAMPLE, "naive", STAND_IN_IGNORES=3)[1])  # the resource domain
    assert (found["kind"], found["ops"]) == ("growth", {"Node": 200})


def test_a_launch_of_a_graph_whose_making_was_missed_is_not_clean():
    _, document = watch_gpu(EXAMPLE, "churn", STAND_IN_IGNORES="cuGraphInstantiateWithFlags")
    assert document["verdict"] == "inconclusive"
    assert "whose making was not seen" in rendered("text")


@pytest.mark.parametrize(("library", "nodes"), [("xla_cuda_plugin.so", 1), ("other.so", 101)])
def test_the_graphs_into_which_xla_cuts_a_function_are_not_the_jobs(library, nodes):
    Path("run.c").write_text("void run(void (*piece)(void)) { piece(); }")
    assert execute("cc", "-shared", "-fPIC", "run.c", "-o", library).returncode == 0
    source = f"""
        piece = ctypes.CFUNCTYPE(None)(lambda: launch_once(capture(1)))
        for _ in range(100):
            ctypes.CDLL("./{library}").run(piece)
        launch_once(capture(1))
        """
    _, document = watch_gpu(*script(source))
    assert document["verdict"] == ("clean" if nodes == 1 else "bloat")
    assert (document["totals"]["nodes"], document["totals"]["runs"]) == (nodes, nodes)
    assert kernels(document) == 101


def test_finalize_stops_at_the_first_late_node():
    source = "graph = capture(1)\nlaunch_once(graph)\nadd_kernel(graph)  # late\nprint('alive')"
    result, document = watch_gpu(*script(source), options=["--finalize"], status=1)
    assert result.stdout == ""
    assert [found["line"] for found in errors(document)] == marked(Path("job.py"), "late")
