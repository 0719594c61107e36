"""run --gpu: which CUPTI is loaded and when, and what is said when it cannot watch."""

import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, GRAPHBLOAT, PACKAGES, PROBE, execute, graphbloat, query, report
from stand_in_gpu import STAND_INS, environment, kernels, script, watch_gpu

WARNING = "graphbloat: --gpu cannot watch the GPU: "
HEALTHY = (BUILD / "examples/in_graph_loop", "fixed")


def test_a_process_that_does_not_start_cuda_loads_and_records_nothing():
    result, _ = watch_gpu("cat", "/proc/self/maps", options=["--quiet"])
    assert "libgraphbloat.so" in result.stdout
    assert "cupti." not in result.stdout and "libcuda" not in result.stdout
    assert query("SELECT count(*) FROM processes") == [(0,)]
    assert "--gpu measured nothing" in result.stderr


def test_without_the_option_cuda_is_left_alone():
    job = script("kernel(); print(loaded_cuptis())")
    result = graphbloat("run", "--", *job, env=environment(CUDA_INJECTION64_PATH=PROBE))
    assert (result.stdout, report()["gpu"]) == ("[]\n", None)


def assert_told_once(result, document, cause):
    assert result.stderr.count(cause) == 1, result.stderr
    assert cause in document["gpu"]["problem"]
    assert document["gpu"]["work"] is None


@pytest.mark.parametrize("options", [["--check"], ["--check", "--quiet"]])
def test_with_the_real_libraries_and_no_device_the_verdict_stands(options):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    result = graphbloat("run", "--gpu", *options, "--", *HEALTHY, env=hidden)
    assert (result.returncode, result.stdout) == (0, execute(*HEALTHY).stdout)
    assert result.stderr.startswith(WARNING)
    assert_told_once(result, report(), "there is no CUDA d")


def test_a_driver_with_no_device_is_told_from_no_driver():
    assert_told_once(*watch_gpu(*HEALTHY, CUDA_VISIBLE_DEVICES=""), "there is no CUDA device")


def test_cupti_is_kept_from_a_driver_that_is_too_old():
    result, document = watch_gpu(*script("print(loaded_cuptis())"), STAND_IN_OLD_DRIVER=1)
    assert result.stdout == "[]\n"
    assert_told_once(result, document, "the driver is for CUDA 12.4")


def test_the_real_cupti_refuses_a_false_driver_and_the_job_goes_on():
    result, document = watch_gpu(*script("kernel(); print(*loaded_cuptis())"), real_cupti=True)
    assert Path(result.stdout.strip()).stat().st_size > 1_000_000
    assert_told_once(result, document, "CUPTI failed")


def test_a_build_without_the_library_says_so():
    for part in GRAPHBLOAT, PROBE:
        Path(part.parent.name).mkdir()
        shutil.copy(part, part.parent.name)
    result = execute("bin/graphbloat", "run", "--gpu", "--check", *HEALTHY, env=environment())
    assert result.returncode == 0
    assert_told_once(result, report(), "libgraphbloat-cupti.so is missing")


def test_a_cupti_that_cannot_be_loaded_is_named():
    Path("libcupti.so.13").write_text("no library")
    folders = f"{Path.cwd()}:{environment()['LD_LIBRARY_PATH']}"
    outcome = watch_gpu(*script("kernel()"), LD_LIBRARY_PATH=folders)
    assert_told_once(*outcome, "CUPTI cannot be loaded")


def test_the_users_own_injection_is_kept():
    result, document = watch_gpu("printenv", "CUDA_INJECTION64_PATH", CUDA_INJECTION64_PATH="/a.so")
    assert result.stdout == "/a.so\n"
    assert_told_once(result, document, "another profiler already owns CUPTI")


@pytest.mark.parametrize("options", [["--check"], ["--check", "--quiet"]])
def test_another_subscriber_in_many_processes_is_told_once(options):
    job = script("assert subscribe(cupti()) == 0; init(); kernel()", starts=False)
    shell = f'set -e; for i in 1 2 3; do "$@"; done; {HEALTHY[0]} {HEALTHY[1]}'
    result, document = watch_gpu("sh", "-c", shell, "sh", *job, options=options)
    assert document["verdict"] == "clean"
    assert_told_once(result, document, "another profiler already owns CUPTI")


@pytest.mark.parametrize(
    "function",
    [
        "cuptiGetVersion",
        "cuptiSubscribe",
        "cuptiGetCallbackName",
        "cuptiEnableCallback",
        "cuptiActivityRegisterCallbacks",
        "cuptiActivityEnable",
        "cuptiGetTimestamp",
    ],
)
def test_a_failure_to_start_is_named_and_leaves_cupti_free(function):
    job = script("kernel(); del os.environ['STAND_IN_FAILS']; assert subscribe(cupti()) == 0")
    outcome = watch_gpu(*job, STAND_IN_FAILS=function)
    assert_told_once(*outcome, f"{function} returned CUPTI_ERROR_NOT_SUPPORTED")


@pytest.mark.parametrize(
    "function",
    ["cuptiActivityFlushAll", "cuptiActivityGetNextRecord", "cuptiActivityGetNumDroppedRecords"],
)
def test_a_later_failure_is_named(function):
    result, _ = watch_gpu(*script("kernel()"), options=["--quiet"], STAND_IN_FAILS=function)
    assert result.stderr.startswith(f"{WARNING}CUPTI failed: {function} returned")


def test_a_fatal_error_in_cupti_is_passed_on():
    _, document = watch_gpu(*script("cupti().stand_in_give_up(b'it is on fire'); kernel()"))
    assert "it is on fire" in document["gpu"]["problem"]


def install_wheel(packages):
    folder = packages / "nvidia/cu13/lib"
    folder.mkdir(parents=True)
    environment()
    return Path(shutil.copy(STAND_INS / "libcupti.so.13", folder)).resolve()


@pytest.mark.parametrize("order", ["{load}; init()", "init(); {load}"])
def test_a_wheels_cupti_is_the_one_that_is_used(order):
    wheel = install_wheel(PACKAGES)
    steps = order.format(load=f"ctypes.CDLL('{wheel}')")
    job = script(f"{steps}; kernel(); print(*loaded_cuptis())", starts=False)
    result, document = watch_gpu(*job, STAND_IN_VERSION=130202)
    assert (result.stdout, kernels(document)) == (f"{wheel}\n", 1)


def test_a_wheels_cupti_is_found_in_a_virtual_environment():
    wheel = install_wheel(Path("venv/lib/python3.11/site-packages"))
    Path("venv/bin").mkdir()
    Path("venv/bin/python").symlink_to(Path(sys.executable).resolve())
    result, _ = watch_gpu("venv/bin/python", *script("print(*loaded_cuptis())")[1:])
    assert result.stdout == f"{wheel}\n"


@pytest.mark.parametrize("version", [28, 130600, 140000])
def test_records_of_an_unknown_layout_are_not_decoded(version):
    outcome = watch_gpu(*script("kernel()"), STAND_IN_VERSION=version)
    assert_told_once(*outcome, f"CUPTI has version {version}")


def test_a_cupti_of_another_major_version_is_neither_called_nor_displaced():
    Path("old.c").write_text("int cuptiGetVersion(int *v) { *v = 26; return 0; }")
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcupti.so.12,--default-symver"]
    assert execute("cc", *flags, "old.c", "-o", "libcupti.so.12").returncode == 0
    source = """
        ctypes.CDLL("./libcupti.so.12", ctypes.RTLD_GLOBAL)
        init(); kernel()
        version = ctypes.c_int()
        ctypes.CDLL(None).cuptiGetVersion(ctypes.byref(version))
        print(version.value)
        """
    result, document = watch_gpu(*script(source, starts=False))
    assert (result.stdout, kernels(document)) == ("26\n", 1)
