"""closefrom, chdir and a double fork: the job's files are untouched, and recording goes on."""

import os
from pathlib import Path

from fault_checks import adopting_orphans, assert_exact, files, run_unharmed


def test_reused_descriptors_hold_only_what_the_job_wrote(job, way):
    steps = ["grow=10", "reuse_descriptors", "train=1000", "write_descriptors"]
    run_unharmed(way, *job, *steps)
    assert Path("mine").read_text() == "01234567" * 2  # from the bare job, and the watched one
    assert_exact(job, 20010, 1010)


def test_a_job_with_no_standard_input_or_error_is_recorded(job, way):
    run_unharmed(["sh", "-c", 'exec "$@" <&- 2>&-', "sh", *way], *job, "train=100")
    assert_exact(job, 2000, 100)


def test_after_chdir_new_segments_and_programs_find_the_capture(job, way):
    Path("elsewhere").mkdir()
    run_unharmed(way, *job, "chdir=elsewhere", "train=1000", "exec", "grow=100")
    assert (files(), os.listdir("elsewhere")) == (["elsewhere", "graphbloat.db"], [])
    assert_exact(job, 20100, 1100)


def test_a_daemon_adds_to_the_capture_of_the_job_that_it_left(job, way):
    steps = ["grow=100", "double_fork", "reuse_descriptors", "chdir=/", "train=100"]
    with adopting_orphans():
        run_unharmed(way, *job, *steps, "write_descriptors")
    assert (files(), Path("mine").read_text()) == (["graphbloat.db", "mine"], "01234567" * 2)
    assert_exact(job, 2100, 200)
