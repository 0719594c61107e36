"""The real mpirun and torchrun, on loopback."""

import socket

import pytest
from harness import (
    GRAPHBLOAT,
    PROBE,
    PROGRAMS,
    errors,
    execute,
    graphbloat,
    marked,
    reasons,
    report,
    write,
)

MPIRUN = (
    *("env", "HWLOC_COMPONENTS=-gl", "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"),
    *("--bind-to", "none", "--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"),
)


@pytest.fixture(autouse=True)
def private_session_folder(tmp_path_factory, monkeypatch):
    """Two mpiruns race to make the one that they would share."""
    monkeypatch.setenv("OMPI_MCA_orte_tmpdir_base", str(tmp_path_factory.mktemp("mpi")))


@pytest.mark.parametrize("way", ["outside", "inside", "preloaded outside", "preloaded inside"])
def test_mpirun(habits, way):
    script = f"case $OMPI_COMM_WORLD_RANK in 1|2) {habits} bloat;; *) {habits} healthy;; esac"
    launcher = {
        "outside": (GRAPHBLOAT, "run", *MPIRUN, "-n", 4),
        "inside": (*MPIRUN, "-n", 4, GRAPHBLOAT, "run"),
        "preloaded outside": ("env", f"LD_PRELOAD={PROBE}", *MPIRUN, "-n", 4),
        "preloaded inside": (*MPIRUN, "-n", 4, "-x", f"LD_PRELOAD={PROBE}"),
    }[way]
    result = execute(*launcher, "sh", "-c", script)
    assert result.returncode == 0, result.stderr
    document = report()
    (found,) = document["findings"]
    assert ([found["line"]], found["ranks"]) == (marked(PROGRAMS / "habits.c", "BLOAT"), [1, 2])
    assert (document["reasons"], document["job"]["ranks"]) == ([], [0, 1, 2, 3])
    assert document["totals"]["runs"] == 400


def test_mpirun_passes_a_healthy_job_and_not_one_that_lost_a_rank(habits):
    gate = (GRAPHBLOAT, "run", "--check")
    assert execute(*MPIRUN, "-n", 3, *gate, habits, "healthy").returncode == 0
    assert graphbloat("check").returncode == 0
    lame = (*MPIRUN, "-n", 2, habits, "healthy", ":", "-n", 1, "true")
    result = execute(*gate, *lame)
    assert result.returncode == 3 and "rank 2 of 3: no supported runtime" in result.stderr


def torchrun(python, *options):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    return (
        *(
            "env",
            "GLOO_SOCKET_IFNAME=lo",
            "OMP_NUM_THREADS=1",
            python,
            "-m",
            "torch.distributed.run",
        ),
        *("--nproc-per-node=2", "--master-addr=127.0.0.1", "--local-addr=127.0.0.1"),
        *(f"--master-port={port}", *options),
    )


@pytest.mark.torch
def test_torchrun_restarts_wrappers_that_then_replace_their_captures(python, habits):
    script = write(
        "job.sh",
        f"""{habits} healthy; touch ran.$RANK
        [ $TORCHELASTIC_RESTART_COUNT = 1 ] && exit
        [ $RANK = 0 ] && exec sleep 200
        until [ -e ran.0 ]; do sleep 0.1; done; exit 1""",
    )
    launcher = torchrun(python, "--max-restarts=1", "--no-python")
    result = execute(*launcher, GRAPHBLOAT, "run", "sh", script)
    assert result.returncode == 0, result.stderr
    assert report()["verdict"] == "clean"
    earlier = report("graphbloat.0.db.old", "graphbloat.1.db.old")
    assert reasons(earlier) == ["job-killed", "job-failed"]
    assert errors(earlier) == []


DDP = """import sys
import torch
from torch import distributed, nn

distributed.init_process_group("gloo")
model = nn.parallel.DistributedDataParallel(nn.Sequential(nn.Linear(8, 8), nn.Tanh()))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
rows = torch.utils.data.DataLoader(torch.ones(160, 8), 4, num_workers=1)
total = 0
for batch in rows:
    loss = model(batch).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if str(distributed.get_rank()) in sys.argv[1:]:
        total += loss  # BLOAT
distributed.barrier()
distributed.destroy_process_group()
"""


@pytest.mark.torch
@pytest.mark.parametrize(
    ("way", "leaking_ranks"), [("outside", []), ("outside", [1]), ("inside", [1])]
)
def test_torchrun_with_ddp(python, way, leaking_ranks):
    launcher = {
        "outside": (GRAPHBLOAT, "run", *torchrun(python)),
        "inside": (*torchrun(python, "--no-python"), GRAPHBLOAT, "run", python),
    }[way]
    result = execute(*launcher, write("train.py", DDP), *leaking_ranks)
    assert result.returncode == 0, result.stderr
    document = report()
    assert (document["reasons"], document["job"]["ranks"]) == ([], [0, 1])
    assert document["totals"]["runs"] == 80
    found = [([one["line"]], one["ranks"]) for one in document["findings"]]
    assert found == [(marked(DDP, "BLOAT"), [1])] * len(leaking_ranks)
