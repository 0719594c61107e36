"""Kubeflow sets RANK and WORLD_SIZE for the pod, around a torchrun that sets them again."""

import pytest
from harness import execute, reasons, report

POD = {"RANK": 0, "WORLD_SIZE": 1}


def launch(way, script, env):
    execute(*way, "sh", "-c", f"/bin/true; {script}; /bin/true", env=env)
    return report("graphbloat.0.db")


def workers(*commands):
    size = len(commands)
    return "; ".join(f"RANK={n} WORLD_SIZE={size} {each}" for n, each in enumerate(commands))


@pytest.mark.parametrize("pod", [POD, {"RANK": 0, "WORLD_SIZE": 4}, {"RANK": 0}])
def test_a_rank_that_only_launches_others_is_not_one_of_them(habits, way, pod):
    document = launch(way, workers(f"{habits} healthy", f"{habits} healthy"), pod)
    job = document["job"]
    assert (document["verdict"], job["ranks"], job["world_size"]) == ("clean", [0, 1], 2)


def test_an_idle_worker_is_still_missed(habits, way):
    document = launch(way, workers(f"{habits} healthy", "/bin/true", f"{habits} healthy"), POD)
    assert [reason["message"].partition(":")[0] for reason in document["reasons"]] == [
        "rank 1 of 3"
    ]


def test_an_outer_rank_that_works_is_a_rank(habits, way):
    script = f"{habits} healthy; {workers(f'{habits} healthy')}"
    assert reasons(launch(way, script, {"RANK": 0, "WORLD_SIZE": 4})) == ["rank-missing"]
