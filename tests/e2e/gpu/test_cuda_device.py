"""miniflow's CUDA device: on the stand-in of tests/cuda, and on NVIDIA's libraries with no GPU."""

import math
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, ROOT, compile_program, execute, graphbloat, output_of, query, report

DEVICE = BUILD / "lib/libminiflow-cuda.so"
OPS = BUILD / "tests/gpu/ops"
STAND_IN = {"LD_LIBRARY_PATH": str(BUILD / "tests/cuda")}
TRACED = STAND_IN | {"STAND_IN_TRACE": "1"}
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
EXAMPLES = ["lr_decay", "weight_loading", "many_small_runs", "grid_search", "in_graph_loop"]

pytestmark = pytest.mark.skipif(not DEVICE.exists(), reason="built without the CUDA toolkit")


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    program = tmp_path_factory.mktemp("cuda") / "sessions"
    return compile_program("cuda_sessions.c", program, "-pthread", "-rdynamic")


def succeeds(*command, env=STAND_IN):
    result = execute(*command, env=env)
    assert result.returncode == 0, result.stdout + result.stderr[-2000:]
    assert "stand-in:" not in result.stderr
    return result


def calls_in(trace):
    return [line[5:].strip() for line in trace.splitlines() if line.startswith("call ")]


def test_every_op_and_kernel_agrees_with_the_cpu():
    result = graphbloat("run", OPS, env=TRACED)
    assert re.fullmatch(r"(\d{4}) of \1 comparisons .* agree\n", result.stdout)
    assert "stand-in:" not in result.stderr

    launched = {call.split()[-1] for call in calls_in(result.stderr) if "LaunchKernel" in call}
    assert launched == set(re.findall(r" mf_kernel_([A-Z]\w+)", execute("nm", DEVICE).stdout))

    sources = "".join(path.read_text() for path in (ROOT / "runtime/ops").rglob("*.c"))
    ops = set(re.findall(r'^[A-Z_]+\(mf_\w+,\s+"(\w+)"', sources, re.MULTILINE))
    assert len(ops) > 60
    assert {op for (op,) in query("SELECT DISTINCT op FROM births")} == ops


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "form"),
    [(name, "fixed") for name in EXAMPLES] + [(name, "naive") for name in EXAMPLES[1:]],
)
def test_an_example_prints_what_it_does_on_the_cpu(name, form):
    example = BUILD / "examples" / name
    expected = numbers_in(succeeds(example, form, "--device", "cpu").stdout)
    got = numbers_in(succeeds(example, form, "--device", "cuda").stdout)
    assert expected
    assert got == pytest.approx(expected, rel=0.01, abs=2e-4)


def test_a_warm_run_only_copies_its_feed_launches_and_copies_its_fetch(sessions):
    _, second, third, _ = succeeds(sessions, "count", env=TRACED).stderr.split("ran\n")
    assert second == third
    assert calls_in(second) == [
        "cudaGetDevice",
        "cudaMemcpyAsync up",
        "cudaLaunchKernel Add",
        "cudaLaunchKernel Tanh",
        "cudaMemcpyAsync down",
        "cudaStreamSynchronize",
    ]


def test_each_launch_is_named_for_its_node(sessions):
    second = graphbloat("run", sessions, "count", env=TRACED).stderr.split("ran\n")[1]
    named = re.findall(r"node (\d+)\ncall (.*)", second)
    assert named == [
        ("1", "cudaMemcpyAsync up"),
        ("3", "cudaLaunchKernel Add"),
        ("4", "cudaLaunchKernel Tanh"),
        ("0", "cudaMemcpyAsync down"),
    ]


def test_each_failing_call_is_reported_and_leaks_nothing(sessions):
    healthy = succeeds(sessions, "tour", env=TRACED)
    assert float(healthy.stdout) == pytest.approx(math.log(1 + math.exp(-1)), abs=1e-4)
    calls = calls_in(healthy.stderr)
    imported = re.findall(r"U (cu\w+)", execute("nm", "--dynamic", DEVICE).stdout)
    unfailing = re.compile("Get(Error|Last|Status)|DriverGetVersion")
    assert {call.split()[0] for call in calls} == {c for c in imported if not unfailing.search(c)}

    # The tour ends with a save. After it come a run that must work, and the end of the session.
    last_run = max(i for i, call in enumerate(calls) if call == "cudaGetDevice")
    closing = calls.index("cublasDestroy_v2") - 1
    for index in [*range(last_run), *range(closing, len(calls))]:
        result = succeeds(sessions, "tour", env=STAND_IN | {"STAND_IN_FAIL": str(index + 1)})
        assert ("it was made to fail" in result.stdout) == (index < last_run), calls[index]
    assert not list(Path().glob("*.tmp"))


def test_threads_have_sessions_of_their_own(sessions):
    assert succeeds(sessions, "threads").stdout == 4 * succeeds(sessions, "alone").stdout


def test_cuda_is_left_alone_in_a_forked_child_and_after_it_has_shut_down(sessions):
    result = execute(sessions, "late", env=STAND_IN)
    assert result.returncode == 0
    assert result.stdout.count("cannot be used in a forked child, or once CUDA has shut down") == 2


def test_the_profile_waits_for_each_op(sessions):
    result = graphbloat("run", "--profile-ops", sessions, "count", env=TRACED)
    calls = calls_in(result.stderr)
    after_launches = [calls[i + 1] for i, call in enumerate(calls) if "LaunchKernel" in call]
    assert Counter(after_launches) == {"cudaStreamSynchronize": 6}
    assert {op["op"]: op["calls"] for op in report()["op_times"]["ops"]} == {"Add": 3, "Tanh": 3}


@pytest.mark.parametrize("name", EXAMPLES)
def test_with_no_gpu_an_example_says_so(name):
    result = execute(BUILD / "examples" / name, "fixed", "--device", "cuda", env=NO_GPU)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"{name}: there is no CUDA driver or device: ")


def test_with_no_gpu_the_comparison_says_so():
    result = execute(OPS, env=NO_GPU)
    assert (result.returncode, result.stdout) == (1, "")
    assert "there is no CUDA driver or device" in result.stderr


def test_the_device_is_found_beside_the_runtime_in_any_prefix():
    for part in ["lib/libminiflow.so", "examples/lr_decay"]:
        Path("prefix", part).parent.mkdir(parents=True)
        shutil.copy(BUILD / part, Path("prefix", part))

    def complaint():
        return execute("prefix/examples/lr_decay", "fixed", "--device", "cuda", env=NO_GPU).stderr

    assert re.search(r"there is no \S*prefix\S*/libminiflow-cuda.so", complaint())
    Path("prefix/lib", DEVICE.name).write_text("damaged")
    assert "cannot load libminiflow-cuda.so" in complaint()
    shutil.copy(BUILD / "lib/libminiflow.so", Path("prefix/lib", DEVICE.name))
    assert "from another version" in complaint()
    shutil.copy(DEVICE, "prefix/lib")
    assert "there is no CUDA driver or device" in complaint()


def test_only_the_device_links_cuda_and_it_exports_one_function():
    assert "libcu" not in output_of("readelf", "--dynamic", BUILD / "lib/libminiflow.so")
    exported = execute("nm", "--dynamic", "--defined-only", "--format=just-symbols", DEVICE).stdout
    assert exported.split() == ["mf_open_device_1"]


@pytest.mark.parametrize("words", [["--device"], ["--device", "tpu"], ["cuda", "--device"]])
def test_an_example_refuses_a_bad_device(words):
    result = execute(BUILD / "examples/lr_decay", "fixed", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--device cuda" in result.stderr
