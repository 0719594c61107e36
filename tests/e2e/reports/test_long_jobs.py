"""What happens past each of the limits in docs/reference/command-line.md."""

import os
import signal
import struct
from pathlib import Path

import pytest
from fault_checks import SPOOL, WAYS, await_pause, collector_of, resume, stopped
from harness import (
    GRAPHBLOAT,
    PROGRAMS,
    compile_program,
    errors,
    eventually,
    graphbloat,
    marked,
    query,
    reasons,
    report,
    started,
    trace_events,
    watch,
)

ODD_FRAMES = PROGRAMS / "odd_frames.c"
KEPT_WHOLE = 100_000


def test_a_million_runs_make_a_small_capture_with_exact_totals(habits):
    _, document = watch(habits, "healthy", 1_000_000)
    assert (document["verdict"], document["totals"]["runs"]) == ("clean", 1_000_000)
    assert query("SELECT count(*), max(id) FROM runs") == [(KEPT_WHOLE + 1, 1_000_000)]
    assert query("SELECT runs, prepare_ns, execute_ns, fastest_ns FROM signatures") == query(
        """SELECT sum(runs), sum(prepare_ns), sum(execute_ns), min(fastest_ns) FROM (
               SELECT runs, prepare_ns, execute_ns, fastest_ns FROM run_blocks
               UNION ALL SELECT 1, prepare_ns, execute_ns, execute_ns FROM runs)"""
    )
    assert query("SELECT sum(runs) FROM block_latencies") == [(1_000_000 - KEPT_WHOLE - 1,)]
    assert Path("graphbloat.db").stat().st_size < 5e6
    ((slowest,),) = query(
        """SELECT max((SELECT max(prepare_ns + execute_ns) FROM runs),
                      (SELECT max(slowest_prepare_ns + slowest_execute_ns) FROM run_blocks))"""
    )
    assert max(event.get("dur", 0) for event in trace_events()) == pytest.approx(slowest / 1000)


def test_collectors_killed_past_both_limits_leave_every_count_exact(habits):
    count, rounds = 45_000, 4
    with started(GRAPHBLOAT, "run", "--quiet", habits, "grows_and_works", count) as wrapper:
        for _ in range(rounds - 1):
            wrapper.stdin.write("x")
            wrapper.stdin.flush()
            assert wrapper.stdout.readline() == "done\n"
        os.kill(collector_of(wrapper), signal.SIGKILL)
        wrapper.stdin.write("x")
        wrapper.stdin.flush()
        for patience in (0.02, 0.05, 0.1, 0.2):
            with started("timeout", "-sKILL", patience, GRAPHBLOAT, "collect"):
                pass
        wrapper.communicate()
    document = report()
    assert document["reasons"] == []
    assert [finding["added"] for finding in errors(document)] == [rounds * count]
    assert document["totals"]["runs"] == rounds * count * 3
    ((rows, nodes),) = query("SELECT count(*), sum(count) FROM births")
    assert rows < KEPT_WHOLE + 10
    assert nodes == document["totals"]["nodes"] == rounds * count + 1
    runs = "SELECT count(*) + (SELECT sum(runs) FROM run_blocks) FROM runs"
    assert query(runs) == [(rounds * count * 3,)]


def test_a_spool_that_nobody_drains_stops_growing(steps):
    """The stream is told that it has made its 4,096 segments, the first of which is still there."""
    with started(*WAYS["wrapped"], steps, "work=1000", "pause", "work=20000", "pause") as wrapper:
        await_pause(wrapper)
        eventually(lambda: report()["totals"]["runs"] == 1000)
        with stopped(collector_of(wrapper)):  # the wrapper would replace a dead one
            (page,) = SPOOL.glob("*.stream")
            with page.open("r+b") as stream:
                stream.seek(struct.calcsize("QQ"))
                stream.write(struct.pack("I", 4096))
            resume(wrapper)
            await_pause(wrapper)
        wrapper.communicate()
    assert wrapper.returncode == 0
    assert "events-dropped" in reasons(report())
    assert 1000 < report()["totals"]["runs"] < 21 * 1000


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-omit-frame-pointer", "-O2 -fexceptions"])
def test_no_kind_of_frame_hides_its_callers_and_a_stack_is_cut_at_its_limit(flags):
    program = compile_program(ODD_FRAMES, "odd", "-g", *flags.split())
    assert graphbloat("run", program).returncode == 0
    counts = query(
        """SELECT line, sum(count) FROM births JOIN stacks USING (site)
           JOIN frames ON frames.id = frame WHERE function = 'call_each' GROUP BY line"""
    )
    assert counts == list(zip(marked(ODD_FRAMES, "CALLS"), (2 * 6 * 20, 2 * 6 * 10), strict=True))
    ((depth,),) = query("SELECT max(depth) FROM stacks")
    assert 240 < depth < 256


def test_with_the_gpu_asked_for_every_run_has_a_row(habits):
    assert graphbloat("run", "--gpu", habits, "healthy", KEPT_WHOLE + 500).returncode == 0
    assert query("SELECT count(*) FROM runs") == [(KEPT_WHOLE + 500,)]
