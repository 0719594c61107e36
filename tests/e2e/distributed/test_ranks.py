"""Which ranks a job had, which are missing, and how run behaves as one of them."""

import json
import re
from pathlib import Path

import pytest
from harness import (
    GRAPHBLOAT,
    alter,
    assert_refused,
    compile_program,
    errors,
    graphbloat,
    preload,
    query,
    reasons,
    report,
    started,
    write,
)
from ranks import BLOAT, inside, messages, outside, place

SRUN = {"SLURM_STEP_ID": 0, "SLURM_PROCID": 2, "SLURM_NTASKS": 9, "SLURM_STEP_NUM_TASKS": 3}


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        (place(2, 3), ("torchrun", 2, 3)),
        ({"OMPI_COMM_WORLD_RANK": 2, "OMPI_COMM_WORLD_SIZE": 3}, ("open-mpi", 2, 3)),
        ({"PMI_RANK": 2, "PMI_SIZE": 3}, ("pmi", 2, 3)),
        (SRUN, ("slurm", 2, 3)),
        ({"SLURM_STEP_ID": 0, "SLURM_PROCID": 2, "SLURM_NTASKS": 3}, ("slurm", 2, 3)),
        ({**SRUN, "PMIX_RANK": 2}, ("slurm", 2, 3)),
        ({**SRUN, **place(17, 24)}, ("torchrun", 17, 24)),
        ({"PMIX_RANK": 2}, ("pmix", 2, None)),
        (place(2, 2), ("torchrun", 2, None)),
        ({"SLURM_PROCID": 0, "SLURM_NTASKS": 3}, None),  # a batch script
        (place("full", 3), None),
        (place(-1, 3), None),
        (place(10**30, 3), None),
    ],
)
def test_the_rank_is_recorded_and_no_other_variable(habits, variables, expected):
    assert preload(habits, "healthy", env={**variables, "PASSWORD": "swordfish"}).returncode == 0
    name = f"graphbloat.{expected[1]}.db" if expected else "graphbloat.db"
    ranks = query("SELECT launcher, rank, world_size FROM ranks", name)
    assert ranks == ([expected] if expected else [])
    assert b"swordfish" not in Path(name).read_bytes()


def test_a_rank_that_is_missing_failed_or_idle_is_named(habits):
    inside(habits, "healthy", None, "healthy", "healthy", None, "healthy")
    graphbloat("run", "sh", "-c", f"{habits} healthy; exit 7", env=place(2, 6))
    graphbloat("run", "true", env=place(3, 6))
    document = report()
    assert reasons(document) == ["job-failed", "no-runtime", "rank-missing"]
    starts = ["rank 2 of 6: the job failed", "rank 3 of 6: no supported", "ranks 1, 4 of 6 are"]
    assert all(map(str.startswith, messages(document), starts))
    assert (document["job"]["exit_status"], graphbloat("check").returncode) == (7, 3)


def test_a_rank_that_ran_nothing_under_one_wrapper_fails_its_check(habits):
    result = outside(habits, "healthy", "unknown-habit", "healthy", options=["--check"])
    assert (result.returncode, reasons(report())) == (3, ["rank-idle"])
    assert "rank 1 of 3: no supported runtime" in result.stderr


def test_a_rank_alone_passes_its_own_check_but_is_not_the_job(habits):
    results = inside(habits, "healthy", "healthy", options=["--check"])
    assert [result.returncode for result in results] == [0, 0]
    assert graphbloat("check").returncode == 0
    alone = graphbloat("check", "graphbloat.1.db")
    assert alone.returncode == 3 and "rank 0 of 2 is missing" in alone.stdout
    assert "unseen" not in graphbloat("diff", "graphbloat.0.db", "graphbloat.1.db").stdout


def test_a_capture_for_each_host(habits):
    first = outside(habits, "healthy", "healthy", None, None, options=["--check", "-o", "a.db"])
    second = outside(habits, None, None, "healthy", "bloat", options=["--check", "-o", "b.db"])
    assert (first.returncode, second.returncode) == (0, 1)
    assert "ranks 2-3 of 4 are missing" in messages(report("a.db"))[0]
    both = report("a.db", "b.db")
    assert (both["reasons"], errors(both)[0]["ranks"]) == ([], [3])


def test_a_wrapper_around_mpirun_must_see_every_rank(habits):
    names = ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")
    result = outside(habits, "healthy", None, options=["--check"], names=names)
    assert result.returncode == 3 and "rank 1 of 2 is missing" in result.stderr


def test_a_launcher_that_is_itself_a_rank_of_srun_is_not_idle(habits):
    outside(habits, "healthy", "healthy", env=SRUN)
    document = report()
    assert (document["verdict"], document["job"]["ranks"]) == ("clean", [0, 1])


def test_helpers_and_restarts_count_as_their_rank(habits):
    script = f"""export WORLD_SIZE=2
        for RANK in 0 1 0 1; do export RANK; /bin/true; {habits} healthy; done; {habits} bloat
        unset RANK; {habits} healthy 2000"""
    graphbloat("run", "sh", "-c", script)
    document = report()
    assert (document["reasons"], document["job"]["ranks"]) == ([], [0, 1])
    assert [found["ranks"] for found in document["findings"]] == [[1], None]


def test_a_rank_with_no_size_is_missed_only_between_others(habits):
    graphbloat("run", habits, "healthy", env={"RANK": 2})
    assert report()["verdict"] == "clean"
    graphbloat("run", habits, "healthy", env={"RANK": 0})
    assert messages(report())[0].startswith("rank 1 is missing")


def test_captures_left_by_a_larger_job_do_not_pass(habits):
    inside(habits, *["healthy"] * 4)
    inside(habits, *["healthy"] * 2)
    (message,) = messages(report())
    assert "ranks 0-1 of 4 are missing from the job that wrote graphbloat.2.db" in message


def test_a_capture_left_by_an_earlier_job_does_not_stand_in(habits):
    inside(habits, *["healthy"] * 3)
    earlier = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-1 hour')"
    alter("graphbloat.1.db", f"UPDATE job SET started_at = {earlier}")
    document = report()
    assert document["verdict"] == "inconclusive"
    assert "rank 1 of 3 is missing from the job that wrote graphbloat.0.db" in messages(document)[1]


def test_only_the_first_rank_prints_a_whole_report(habits):
    first, clean, bloated = inside(habits, "healthy", "healthy", "bloat")
    assert "verdict: clean" in first.stderr and "rank 0 of 3" in first.stderr
    assert clean.stderr == ""
    assert re.fullmatch(
        rf"graphbloat: rank 2: bloat: growth at \S+:{BLOAT} in grow; see graphbloat.2.db",
        bloated.stderr.splitlines()[-1],
    )
    assert len(bloated.stderr.splitlines()) <= 2


def test_ranks_do_not_write_over_each_other(habits):
    options = ["--json", "%r.json", "--check", "--baseline", "base.json", "--update"]
    first, _ = inside(habits, "healthy", "bloat", options=options)
    verdicts = [json.loads(Path(f"{rank}.json").read_text())["verdict"] for rank in (0, 1)]
    assert verdicts == ["clean", "bloat"] and "rank 0 alone" in first.stderr
    assert json.loads(Path("base.json").read_text())["largest"]["nodes"]["size"] == 1
    command = ("run", "-o", "one.db", "sh", "-c", "echo; read line")
    with started(GRAPHBLOAT, *command, env=place(0, 2)) as running:
        running.stdout.readline()
        assert_refused(graphbloat(*command, env=place(1, 2)), 125, "with %r in it")
        running.communicate("\n")


def test_a_rank_on_another_host_makes_its_own_capture(habits):
    """As when srun, inside the wrapper, takes the environment along."""
    source = write("host.c", "int gethostname(char *name) { name[0] = 120; return name[1] = 0; }")
    elsewhere = compile_program(source, "host.so", "-shared", "-fPIC")
    script = f"""export SLURM_STEP_ID=0 SLURM_NTASKS=2; SLURM_PROCID=0 {habits} healthy
        SLURM_PROCID=1 LD_PRELOAD=$LD_PRELOAD:{elsewhere} {habits} bloat"""
    graphbloat("run", "sh", "-c", script)
    assert reasons(report()) == ["rank-missing"]
    document = report("graphbloat.db", "graphbloat.1.db")
    assert (document["reasons"], errors(document)[0]["ranks"]) == ([], [1])
