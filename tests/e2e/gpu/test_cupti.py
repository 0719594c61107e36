"""run --gpu: from CUPTI's records to the reports, through threads, forks and every ending."""

import signal
from pathlib import Path

import pytest
from harness import (
    GRAPHBLOAT,
    ROOT,
    eventually,
    marked,
    query,
    rendered,
    report,
    started,
    trace_events,
)
from stand_in_gpu import STAND_INS, environment, kernels, script, watch_gpu


def load(count, microseconds, size=0):
    return {"count": count, "seconds": pytest.approx(microseconds / 1e6), "bytes": size}


def by_name(shares):
    return {share.pop("name"): share for share in shares}


def test_the_figures_are_exact_in_every_report():
    _, document = watch_gpu(
        *script("""
        at(100, 200); upload(4000)
        at(200, 500); kernel("gemm")
        at(400, 600); kernel("relu")
        at(0, 0); kernel("has_no_times")
        at(900, 800); kernel("ends_before_it_begins")
        at(1000, 1250); kernel("gemm")
        at(1300, 1340); copy_to_peer(5_000_000_000)
        at(1400, 1410); clear(256)
        at(2000, 2100); download(4)
        cupti().stand_in_drop(5)
        """)
    )
    gpu, work = document["gpu"], document["gpu"]["work"]
    assert (gpu["problem"], gpu["dropped_records"]) == (None, 7)
    assert (work["seconds"], work["busy_seconds"]) == pytest.approx((2000e-6, 900e-6))
    assert work["kernels"] == load(3, 750)
    assert work["copies"] == load(3, 240, 5_000_004_004)
    assert work["memsets"] == load(1, 10, 256)
    assert by_name(work["by_kernel"]) == {"gemm": load(2, 550), "relu": load(1, 200)}
    assert by_name(work["by_direction"]) == {
        "host to device": load(1, 100, 4000),
        "device to host": load(1, 100, 4),
        "peer to peer": load(1, 40, 5_000_000_000),
    }
    assert query("SELECT DISTINCT device, stream, thread, launch_ns > 0 FROM gpu_work") == [
        (1, 7, 1, 1)
    ]
    for page in rendered("text"), rendered("html"):
        for phrase in "900 us of 2.0 ms", "3 kernels", "7 records dropped", "gemm", "550 us":
            assert phrase in page
    slices = sorted((event["ts"], event["name"], event["dur"]) for event in trace_events("kernel"))
    assert [(round(ts - slices[0][0]), name, dur) for ts, name, dur in slices] == [
        (0, "gemm", 300),
        (200, "relu", 200),
        (800, "gemm", 250),
    ]


def test_kernels_that_overlap_are_on_separate_tracks_of_the_trace():
    watch_gpu(*script("for begin in 100, 200, 400: at(begin, begin + 250); kernel()"))
    names = {e["tid"]: e["args"]["name"] for e in trace_events() if e["name"] == "thread_name"}
    stream = "GPU 1, stream 7"
    assert [names[e["tid"]] for e in trace_events("kernel")] == [stream, f"{stream} (2)", stream]
    assert not names.keys() & {event["pid"] for event in trace_events()}


def test_a_large_count_is_a_whole_number_in_json():
    _, document = watch_gpu(*script("copy_to_peer(10**15)"))
    assert repr(document["gpu"]["work"]["copies"]["bytes"]) == str(10**15)


def test_work_is_put_on_the_clock_of_its_launch():
    watch_gpu(*script("import time; kernel(); time.sleep(0.01); kernel()"))
    first, second = query("SELECT launch_ns, begin_ns FROM gpu_work ORDER BY 1")
    slack = 1_000_000
    assert first[0] - slack < first[1] < second[0] < second[1] + slack


def test_work_is_tied_to_the_node_and_the_run_of_its_own_thread():
    work = watch_gpu(STAND_INS / "launches")[1]["gpu"]["work"]
    assert work["kernels"] == load(5, 50)
    assert by_name(work["by_op"]) == {"First": load(1, 10), "Second": load(2, 20)}
    assert [work["by_line"][0]["line"]] == marked(ROOT / "tests/cupti/launches.c", "second")
    runs = trace_events("run")
    assert {run["name"]: run["args"]["gpu_busy_us"] for run in runs} == {"first": 10, "second": 20}


def test_many_threads_lose_nothing():
    _, document = watch_gpu(
        *script("""
        import threading
        def work():
            for _ in range(2500):
                kernel()
        for _ in range(4):
            threading.Thread(target=work).start()
        """)
    )
    assert document["gpu"]["dropped_records"] == 0
    assert query("SELECT count(*) FROM gpu_work WHERE thread > 0 GROUP BY thread") == [(2500,)] * 4


@pytest.mark.parametrize("ending", ["sys.exit(3)", "os._exit(3)"])
def test_the_last_records_are_fetched_at_exit(ending):
    assert kernels(watch_gpu(*script(f"kernel(); {ending}"), status=3)[1]) == 1


def test_cupti_is_left_alone_once_its_own_exit_handlers_have_run():
    assert kernels(watch_gpu(*script("kernel()"), STAND_IN_ENDS_EARLY=1)[1]) == 1


def test_kernels_whose_records_a_later_profiler_turned_off_count_as_dropped():
    _, document = watch_gpu(
        *script("""
        kernel(); upload(4); capture(5)
        cupti().cuptiActivityDisable(10)  # CONCURRENT_KERNEL
        kernel(); kernel(); kernel()
        """)
    )
    assert (kernels(document), document["gpu"]["dropped_records"]) == (1, 3)


def test_a_job_that_is_killed_keeps_what_was_fetched_while_it_ran():
    job = script("kernel(); print(os.getpid(), flush=True); input(); os.kill(os.getpid(), 9)")
    with started(GRAPHBLOAT, "run", "--gpu", "--", *job, env=environment()) as process:
        process.stdout.readline()
        eventually(lambda: Path("graphbloat.db").exists() and (report()["gpu"] or {}).get("work"))
        process.communicate("\n")
    assert process.returncode == 128 + signal.SIGKILL
    assert kernels(report()) == 1


def test_a_forked_child_neither_waits_nor_repeats_its_parents_work():
    _, document = watch_gpu(
        *script("""
        kernel()
        for leave in sys.exit, os._exit:
            if os.fork() == 0:
                leave(0)
            assert os.wait()[1] == 0
        kernel()
        """)
    )
    assert (kernels(document), document["gpu"]["problem"]) == (2, None)
    assert query("SELECT count(*) FROM processes") == [(1,)]


def test_workers_that_start_cuda_after_the_fork_are_each_watched():
    source = """
        for _ in range(3):
            if os.fork() == 0:
                init(); kernel(); os._exit(0)
            os.wait()
        """
    assert kernels(watch_gpu(*script(source, starts=False))[1]) == 3


def test_a_cupti_that_hangs_does_not_hang_the_job():
    _, document = watch_gpu(*script("kernel()"), STAND_IN_HANGS=1)
    assert "did not hand over its last records" in document["gpu"]["problem"]
