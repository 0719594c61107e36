"""make with no toolkit, and test-gpu, bench-gpu and gpu-bundle as far as they go with no GPU."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import stand_in_gpu
from harness import BUILD, ROOT, building, execute, make_command, output_of

pytestmark = pytest.mark.slow

ARCHIVE = BUILD / "graphbloat-gpu.tar.gz"
NO_DEVICE = {"CUDA_VISIBLE_DEVICES": "", "PYTHON": sys.executable}
NO_TOOLKIT = ("CUDA_HOME=", "CUDA_WHEELS=build/no-wheels")

# Where make had to install a toolkit, the unpacked bundle has no other to find.
WHEELS = BUILD / "cuda/toolkit"
TOOLKIT = {"CUDA_HOME": WHEELS} if WHEELS.exists() else {}


def make(*arguments):
    return execute(*make_command(*arguments), env=NO_DEVICE)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """Unpacked far from the clone, in a folder with spaces in its name."""
    place = tmp_path_factory.mktemp("a GPU host")
    with building("bundle"):
        output_of(*make_command("gpu-bundle"))
        assert ARCHIVE.stat().st_size < 40_000_000
        output_of("tar", "-xf", ARCHIVE, "-C", place)
    (top,) = place.iterdir()
    return top


def in_bundle(bundle, source, **options):
    """Runs Python beside the bundle's scripts."""
    return execute(sys.executable, "-Bc", source, cwd=bundle / "tests/gpu", **options)


def test_make_says_what_it_leaves_out_without_a_toolkit():
    plan = make("--dry-run", "--always-make", *NO_TOOLKIT)
    assert plan.returncode == 0, plan.stderr
    built = set(re.findall(r"-o build/(?:bin|lib|examples)/(\S+)", plan.stdout))
    assert {"graphbloat", "libgraphbloat.so", "libminiflow.so", "lr_decay"} <= built
    assert not re.search(r"nvcc|-lcu|(runtime/cuda|probes/gpu/cupti)/", plan.stdout)
    (line,) = make(*NO_TOOLKIT).stdout.splitlines()
    assert "leaving out" in line and "--gpu" in line
    assert output_of(*make_command()) == ""


@pytest.mark.parametrize("target", ["test-gpu", "bench-gpu"])
def test_with_no_device_a_target_fails_before_it_builds(target):
    result = make(target, *NO_TOOLKIT)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("no CUDA device: ")


@pytest.mark.parametrize("command", ["test-gpu", "bench-gpu", "run-all"])
def test_the_bundle_runs_as_far_as_the_missing_device(bundle, command):
    result = execute(bundle / command, env=NO_DEVICE)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith("no CUDA device: ")


def test_the_bundle_has_a_notice_for_each_library(bundle):
    carried = {path.name for path in bundle.glob("build/lib/for-*/*")}
    assert carried <= set((bundle / "README.txt").read_text().split())
    notices = " ".join(path.name for path in (bundle / "licences").iterdir())
    for name in ("cjson", "dw", "elf", "sqlite3", "dnnl", "unwind"):
        assert any(library.startswith(f"lib{name}.so") for library in carried)
        assert f"lib{name}" in notices
    assert not any(library.startswith("libcu") for library in carried)


def test_the_bundle_needs_only_libc_and_cuda_of_its_host(bundle):
    """The loader's own log, of a watched job that uses oneDNN and then of one that tries CUDA."""
    source = f"""if True:
        import host, subprocess
        start = [*host.for_programs(), "LD_DEBUG=libs", "LD_DEBUG_OUTPUT={Path.cwd()}/loaded"]
        watch = [*start, host.GRAPHBLOAT, "run", "-o", "{Path.cwd()}/job.db", "--check"]
        subprocess.run([*watch, host.BUILD / "bench/miniflow", "mlp"], input=b"1", check=True)
        subprocess.run([*start, host.BUILD / "tests/gpu/jobs/three_ops", "1", "1"])
    """
    result = in_bundle(bundle, source, env={**NO_DEVICE, **TOOLKIT, "LD_LIBRARY_PATH": ""})
    assert result.returncode == 0, result.stderr
    assert "there is no CUDA driver or device" in result.stderr
    log = "".join(path.read_text() for path in Path().glob("loaded.*"))
    loaded = {Path(path) for path in re.findall(r"calling init: (/.*)", log)}
    inside = {path.name.split(".")[0] for path in loaded if path.is_relative_to(bundle)}
    assert inside >= {"libgraphbloat", "libminiflow", "libminiflow-cuda", "libdnnl", "libunwind"}
    assert inside >= {"libcjson", "libdw", "libelf", "libsqlite3"}
    outside = {path.name.split(".")[0] for path in loaded if not path.is_relative_to(bundle)}
    system = (
        r"ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|gcc_s|stdc\+\+|cuda|cudart|cublas(Lt)?|cupti)"
    )
    assert [name for name in outside if not re.fullmatch(system, name)] == []


def test_cuda_is_found_in_the_wheels_where_there_is_no_toolkit(bundle):
    wheels = Path("site/nvidia/cu13/lib").resolve()
    source = "import host; host.USUAL_PREFIX /= 'none'; print(host.for_programs()[1])"
    env = {
        "CUDA_HOME": "",
        "PATH": "",
        "LD_LIBRARY_PATH": "/driver",
        "PYTHONPATH": wheels.parents[2],
    }
    assert "cannot find libcudart.so.13" in in_bundle(bundle, source, env=env).stderr
    wheels.mkdir(parents=True)
    for name in ("cudart", "cublas", "cupti"):
        (wheels / f"lib{name}.so.13").touch()
    wanted = f"LD_LIBRARY_PATH=/driver:{wheels}:{bundle}/build/lib/for-programs\n"
    assert in_bundle(bundle, source, env=env).stdout == wanted


@pytest.fixture
def rehearsal(bundle):
    """A copy of the bundle with stand-ins for what needs a GPU, and the environment for it."""
    device = "build/tests/gpu/rehearsal/libminiflow-cuda.so"
    env = stand_in_gpu.environment(PYTHON=sys.executable, **TOOLKIT)
    with building("bundle"):
        output_of(*make_command(device))
    copy = Path(shutil.copytree(bundle, "a copy")).resolve()
    shutil.copy(ROOT / device, copy / "build/lib")
    scripts = ROOT / "tests/gpu/rehearsal"
    launches = f"#!/bin/sh\nexec '{sys.executable}' '{scripts}/launches.py' \"$@\"\n"
    (copy / "build/tests/gpu/jobs/launches").write_text(launches)
    shutil.copy(scripts / "framework.py", copy / "tests/gpu/jobs/torch_job.py")
    return copy, env


def test_the_gpu_tests_pass_on_stand_ins_but_for_one_that_needs_a_kernel_to_run(rehearsal):
    """Of the examples, which test_cuda_device.py covers, only the quickest is compared."""
    copy, env = rehearsal
    words = ("check_cuda", "check_frameworks", "tied", "idle", "in_graph_loop")
    result = execute(copy / "test-gpu", *words, env=env)
    failed = re.findall(r"^(?:FAIL|ERROR): (\w+)", result.stdout, re.MULTILINE)
    assert failed == ["test_watched_graphs_compute_the_right_rate"], result.stdout + result.stderr
    assert "naive\nafter 200 steps: rate 0.000000" in result.stdout
    assert (result.returncode, result.stdout.splitlines()[-1]) == (
        1,
        "11 passed, 1 failed, 1 skipped",
    )


def test_the_cost_of_watching_counts_only_if_the_kernels_were_seen(rehearsal):
    copy, env = rehearsal
    source = """if True:
        import bench
        bench.racing.ROUNDS = bench.racing.WARM_UP = 1
        bench.racing.TURN_SECONDS = 0.001
        bench.racing.tabulate([("cost", lambda: bench.watching("cost", "xor"))], bench.OUTPUT)
    """
    result = in_bundle(copy, source, env=env)
    assert result.returncode == 0, result.stderr
    (row,) = json.loads((copy / "build/bench-gpu.json").read_text())
    assert row["ratio"] == row["peers"]["bare"] / row["peers"]["run --gpu"]
    result = in_bundle(copy, source, env={**env, "CUDA_INJECTION64_PATH": "another.so"})
    assert result.returncode == 1
    assert "saw 0 kernels in " in result.stderr and "another profiler" in result.stderr


@pytest.mark.wheel
def test_one_command_is_rehearsed_on_the_cpu_and_goes_on_past_a_failure(bundle, python):
    """With no driver, the step that needs our own CUDA program fails."""
    words = ("check_memory", "right_rate")
    result = execute(bundle / "run-all", "--rehearse", *words, env={**TOOLKIT, "PYTHON": python})
    steps = json.loads(Path("gpu-results.json").read_text())["steps"]
    assert [step["outcome"] for step in steps] == ["passed", "passed", "failed"], steps
    assert result.returncode == 1 and steps[1]["figures"]["peak"]["graphbloat"] > 0
