"""Threads, fork, vfork, exec, dlclose and C++ exceptions: exact counts, no hang and no race."""

import shutil
from pathlib import Path

import pytest
from fault_checks import CHILDREN, RUNS_PER_NODE, THREADS, WAYS, assert_exact, files, run_unharmed
from harness import PROBE, ROOT, compile_program, errors, execute, query, watch

NODES = 60  # for each thread; their runs need two segments
RUNS = THREADS * NODES * RUNS_PER_NODE


@pytest.fixture(scope="session")
def built_plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "plugin.so"
    return compile_program("plugin.c", path, "-g", "-shared", "-fPIC")


@pytest.fixture
def plugin(built_plugin, in_empty_folder):
    shutil.copy(built_plugin, "plugin.so")


def test_sixteen_threads_lose_nothing_across_many_segments(job, way):
    run_unharmed(way, *job, f"threads={4 * NODES}")
    assert_exact(job, 4 * RUNS, 4 * THREADS * NODES)
    assert files() == ["graphbloat.db"]


@pytest.mark.parametrize("step", ["forks", "vforks"])
def test_children_made_amid_recording_threads_are_counted_once(job, way, step):
    run_unharmed(way, *job, f"{step}={NODES}")
    assert_exact(job, RUNS + CHILDREN * NODES, (THREADS + CHILDREN) * NODES)
    assert query("SELECT count(*) FROM processes") == [(1 + CHILDREN,)]


def test_a_fork_waits_until_the_probe_has_loaded_its_unwinder():
    compile_program("early_forks.c", "libunwind.so.8", "-DLIBRARY", "-shared", "-fPIC")
    program = compile_program("early_forks.c", "program", "-rdynamic")
    result, document = watch("env", f"LD_LIBRARY_PATH={Path.cwd()}", program)
    assert (result.stdout, document["totals"]["nodes"]) == ("loaded\n", 2)


def test_each_program_that_a_process_becomes_is_recorded(job, way):
    run_unharmed(way, *job, "grow=100", "exec", "threads=10", "exec", "grow=100")
    assert_exact(job, 200 + THREADS * 10 * RUNS_PER_NODE, 200 + THREADS * 10)
    assert query("SELECT count(*), count(DISTINCT pid) FROM processes") == [(3, 1)]


def test_a_library_can_be_unloaded_amid_recording_threads(job, way, plugin):
    run_unharmed(way, *job, f"unloads={NODES}")
    document = assert_exact(job, RUNS + CHILDREN * NODES, THREADS * NODES)
    assert sorted(f["added"] for f in errors(document)) == [THREADS * NODES, CHILDREN * NODES]


def test_a_cpp_exception_passes_through_a_hook_and_frees_its_lock():
    shared = ["-shared", "-fPIC", "-g"]
    runtime = compile_program("throwing_runtime.cc", "runtime.so", *shared, compiler="g++")
    caller = compile_program(
        "throwing_runtime.cc", "caller.so", *shared, "-DCALLER", runtime, compiler="g++"
    )
    result, _ = watch(compile_program("plugin_host.c", "host"), caller, "count_exceptions")
    assert result.stdout == "3\n"
    assert query("SELECT runtime FROM graphs") == [("tensorflow",)]


def test_the_recorder_passes_thread_sanitizer(plugin):
    """The probe and the job are both built with it, and the job's own race shows that it is on."""
    folders = ["base", "cpython", "generic", "loader", "recorder", "spool", "stacks"]
    sources = [path for name in folders for path in sorted((ROOT / "probes" / name).glob("*.c"))]
    flags = ["-fsanitize=thread", "-g1", "-O1", f"-I{ROOT}"]
    shared = ["-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,defs"]
    probe = compile_program(sources[0], PROBE.name, *flags, *shared, *sources[1:])
    program = compile_program("steps.c", "steps", *flags)
    # Its shadow memory needs the addresses that newer kernels randomise.
    job = ["setarch", "-R", "env", f"LD_PRELOAD={probe}", program]
    assert "data race" in execute(*WAYS["wrapped"], *job, "race").stderr
    # Amid threads, a fork can catch one of the sanitizer's own locks held.
    steps = [f"threads={3 * NODES}", f"fork={NODES}", f"unloads={NODES}"]
    result = execute(*WAYS["wrapped"], *job, *steps)
    assert (result.returncode, result.stderr) == (0, "")
    assert_exact([program], 4 * RUNS + (1 + CHILDREN) * NODES, (4 * THREADS + 1) * NODES)
    # A user's sanitized program runs under the ordinary probe too.
    run_unharmed(WAYS["wrapped"], "setarch", "-R", program, f"threads={NODES}")
    assert_exact([program], RUNS, THREADS * NODES)
