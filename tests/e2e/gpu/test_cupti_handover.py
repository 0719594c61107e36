"""run --gpu on a job that starts a profiler of its own."""

from pathlib import Path

from harness import GRAPHBLOAT, eventually, execute, reasons, report, started
from stand_in_gpu import STAND_INS, environment, kernels, script, watch_gpu

LOAD = f"profiler = ctypes.CDLL('{STAND_INS}/later_profiler.so')"
PROFILED = """
kernel(); kernel(); upload(4)
subscribed = profiler.start()
kernel(); kernel(); kernel()
print(subscribed, profiler.stop())
kernel()
"""
TAKEN = "another profiler, such as torch.profiler, took CUPTI over"


def test_the_jobs_profiler_works_as_if_unwatched_and_what_came_before_is_kept():
    job = script(f"{LOAD}; init(){PROFILED}", starts=False)
    result, document = watch_gpu(*job)
    assert result.stdout == execute(*job, env=environment()).stdout == "1 3\n"
    assert (kernels(document), document["gpu"]["work"]["copies"]["count"]) == (2, 1)
    assert TAKEN in document["gpu"]["problem"] and result.stderr.count(TAKEN) == 1
    assert document["gpu"]["dropped_records"] == 0


def test_cuda_graphs_that_were_watched_in_part_are_not_clean():
    work = f"{LOAD}; init(); launch_once(capture(2))"
    assert watch_gpu(*script(work, starts=False))[1]["verdict"] == "clean"
    _, document = watch_gpu(*script(f"{work}; profiler.start()", starts=False))
    assert (document["verdict"], reasons(document)) == ("inconclusive", ["unobserved"])


def test_a_profiler_that_is_loaded_later_is_noticed_by_the_missing_records():
    result, document = watch_gpu(*script(LOAD + PROFILED), options=["--quiet"])
    assert TAKEN in document["gpu"]["problem"] and TAKEN in result.stderr


def test_that_is_noticed_before_the_job_ends():
    job = script(f"{LOAD}; profiler.start()\nfor _ in range(20_000): kernel()\ninput()")
    with started(GRAPHBLOAT, "run", "--gpu", "--", *job, env=environment()) as process:
        eventually(
            lambda: Path("graphbloat.db").exists() and (report()["gpu"] or {}).get("problem")
        )
        process.communicate("\n")
    assert TAKEN in report()["gpu"]["problem"]
