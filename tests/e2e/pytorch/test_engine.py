"""PyTorch's engine as GPU jobs and C++ programs use it."""

import json

import libtorch
import pytest
from corpus import corpus, counter, disguised
from harness import PROGRAMS, errors, marked, output_of, preload, report, watch, write

pytestmark = pytest.mark.torch


@pytest.mark.parametrize(
    ("pattern", "has_device_thread"),
    [("autograd_engine/*", False), ("autograd*/*", True)],
)
def test_the_findings_are_the_same_on_a_devices_thread(pattern, has_device_thread, python):
    """PyTorch refuses a backward pass in a child that was forked after that thread began."""
    paths = [path for path in corpus(pattern) if "fork" not in path.read_text()]
    copies = disguised(path.read_text() for path in paths)
    env = libtorch.on_device_thread(python) if has_device_thread else {}
    _, document = watch(python, counter("count_autograd_nodes.py"), *copies, env=env)
    assert document["reasons"] == []
    for path, copy in zip(paths, copies, strict=True):
        found = [each for each in errors(document) if each["file"] == str(copy)]
        assert [each["line"] for each in found] == marked(path, "BLOAT"), path.name
        if path.stem == "bloat_offloaded_activations":
            assert found[0]["kept_bytes"] == 100 * 256 * (256 + 256 + 1) * 4


THREE_STEPS = """\
import ctypes, torch
model, kept = torch.nn.Linear(8, 1), []
torch.compile(lambda x: x + 1, backend="eager")(torch.ones(1))
for _ in range(3):
    total = 0
    for _ in range(24):
        total = total + model(torch.randn(4, 8)).sum()
    total.backward()
    {}
"""


@pytest.mark.parametrize(
    ("keeping", "holders"),
    [("kept.append(total)", ["kept"]), ("ctypes.pythonapi.Py_IncRef(ctypes.py_object(total))", [])],
)
def test_three_graphs_that_a_compiler_may_hold_are_no_growth(keeping, holders, python):
    _, document = watch(python, write("job.py", THREE_STEPS.format(keeping)))
    assert [each["holder"]["path"] for each in errors(document)] == holders


SHARDED = """\
import json, os, torch
from torch import distributed, nn
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh
rank = int(os.fork() == 0)
rendezvous = f"file://{os.getcwd()}/rendezvous"
distributed.init_process_group("gloo", init_method=rendezvous, rank=rank, world_size=2)
mesh = init_device_mesh("cpu", (2,))
model = fully_shard(nn.Sequential(nn.Linear(64, 512), nn.Tanh(), nn.Linear(512, 1)), mesh=mesh)
table = distribute_tensor(torch.ones(1000, 100), mesh, [Shard(0)]).requires_grad_()
shards, norms = [], []
for step in range(30):
    model(torch.ones(8, 64)).sum().backward()
    shards.append(table.exp())
    norms.append(model[0].weight.tanh())
distributed.destroy_process_group()
if rank == 1:
    os._exit(0)
os.wait()
kept = {"shards": shards, "norms": norms}
print(json.dumps({name: sum(t.to_local().nbytes for t in kept[name]) for name in kept}))
"""


@pytest.mark.wheel
def test_a_sharded_tensors_bytes_are_this_ranks(python):
    result, document = watch(python, write("job.py", SHARDED), env={"GLOO_SOCKET_IFNAME": "lo"})
    kept = {each["holder"]["path"]: each["kept_bytes"] for each in document["findings"]}
    assert kept == json.loads(result.stdout) == {"shards": 30 * 200_000, "norms": 30 * 65_536}


@pytest.fixture
def binary(python):
    flags = "-g", "-O1", "-ltorch_cpu", "-lc10"
    return libtorch.build(python, "libtorch_jobs.cc", "", *flags)


@pytest.mark.parametrize("habit", ["trains", "sums", "stores", "predicts", "infers"])
def test_a_program_on_libtorch_is_watched_wrapped_and_preloaded(habit, binary):
    lines = marked(PROGRAMS / "libtorch_jobs.cc", habit)
    result, wrapped = watch(binary, habit)
    assert preload(binary, habit).stdout == result.stdout == output_of(binary, habit)
    for document in (wrapped, report()):
        assert (document["reasons"], [each["line"] for each in errors(document)]) == ([], lines)
        assert document["totals"]["runs"] == (0 if habit in ("predicts", "infers") else 100)
