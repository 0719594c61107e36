"""pytest, a notebook's kernel and `attach`, each driven for real from the installed wheel."""

import json
import re
import signal
from pathlib import Path

import pytest
from harness import execute, output_of, report, started, write
from test_pip import WHEEL, install_in_target

TRAIN = """\
import torch
model = torch.nn.Linear(4, 1)
def train(kept):
    for _ in range(30):
        loss = model(torch.ones(4)).sum()
        loss.backward()
        kept.append(loss) if kept is not None else None
"""


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return install_in_target(WHEEL, tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def command(target, in_empty_folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(target))
    return target / "bin/graphbloat"


TESTS = """
import pytest
def test_plain(): pass
def test_healthy(): train(None)
def test_leaks(): train([])
def test_fails_by_itself(): assert train([])
@pytest.mark.graphbloat(ignore=True)
def test_ignored(): train([])
@pytest.mark.graphbloat
def test_marked_leaks(): train([])
@pytest.mark.graphbloat(max_memory="1kB")
def test_marked_large(): torch.ones(1000)
@pytest.mark.graphbloat(max_compiles=1)
@pytest.mark.parametrize("sizes", [1, 2])
def test_compiles(sizes):
    double = torch.compile(lambda x: x * 2, backend="eager", dynamic=False)
    for size in range(sizes):
        double(torch.ones(10 * sizes + size))
"""
FAILING = {"test_fails_by_itself", "test_marked_leaks", "test_marked_large", "test_compiles[2]"}


@pytest.mark.parametrize(
    ("options", "also_failing"),
    [
        ([], set()),
        (["--graphbloat"], {"test_leaks"}),
        (["--graphbloat", "-n", "1", "--cov=."], {"test_leaks"}),
    ],
)
def test_pytest(options, also_failing, command, python):
    write("pytest.ini", "")
    result = execute(python, "-m", "pytest", *options, write("test_it.py", TRAIN + TESTS))
    failed = set(re.findall(r"^FAILED \S+::(\S+)", result.stdout, re.MULTILINE))
    assert failed == FAILING | also_failing, result.stdout
    assert f"{9 - len(failed)} passed" in result.stdout
    assert "error: kept keeps 30 tensors" in result.stdout


def test_a_pytest_suite_is_judged_as_well_late_as_early(command, python):
    many = (
        '@pytest.mark.parametrize("n", range(200))\ndef test_leaks(n): train([] if n % 2 else None)'
    )
    write("pytest.ini", "")
    suite = write("test_it.py", f"{TRAIN}import pytest\n{many}")
    result = execute(python, "-m", "pytest", "--graphbloat", "--tb=no", suite)
    assert "100 failed, 100 passed" in result.stdout
    assert "could not judge" not in result.stdout


RUN_NOTEBOOK = """\
import json, sys, nbclient, nbformat
cells = [nbformat.v4.new_code_cell(source) for source in json.loads(sys.argv[1])]
notebook = nbformat.v4.new_notebook(cells=cells)
nbclient.NotebookClient(notebook).execute()
print(*(each.data["text/plain"] for each in notebook.cells[-1].outputs if "data" in each))
"""


def test_a_cells_report_is_inline_and_names_the_cell(command, python):
    cells = ["%load_ext graphbloat", TRAIN, "%%graphbloat\nhistory = []\ntrain(history)\n6 * 7"]
    shown = output_of(command, "run", "--", python, "-c", RUN_NOTEBOOK, json.dumps(cells))
    assert "history keeps 30 tensors" in shown and shown.endswith(" 42\n")
    assert "--> <cell In[2]>:7 in train" in shown
    assert "called from <cell In[3]>:3" in shown
    (finding,) = report()["findings"]
    assert (finding["file"], finding["source"].split()[0]) == ("<cell In[2]>", "kept.append(loss)")


SUMMING_CELLS = [
    "import torch\nm=torch.nn.Linear(4,1)",
    "total=0\nfor i in range(200):\n    loss=m(torch.ones(4)).sum()\n"
    "    loss.backward()\n    total+=loss\n",
]


def test_a_cells_finding_keeps_its_released_id_and_file_whatever_the_cells_number(command, python):
    cells = json.dumps(["pass", *SUMMING_CELLS])
    output_of(command, "run", "--", python, "-c", RUN_NOTEBOOK, cells)
    (finding,) = report()["findings"]
    assert (finding["file"], finding["id"]) == ("<cell In[3]>", "d77021de")
    for pattern in "d77021de", "1796490554.py:5", "ipykernel_*/":
        assert report("--ignore", write("ignore", pattern))["verdict"] == "clean"


LONG_JOB = """\
import hashlib, os, sys, torch
torch.manual_seed(0)
torch.set_num_threads(1)
model, history, digest = torch.nn.Linear(4, 1), [], hashlib.sha256()
sgd = torch.optim.SGD(model.parameters(), 0.01)
print(flush=True)
while len(history) < int(sys.argv[1]) and not os.path.exists("stop"):
    loss = model(torch.randn(8, 4)).square().mean()
    sgd.zero_grad()
    loss.backward()
    sgd.step()
    history.append(loss)
    digest.update(loss.detach().numpy().tobytes())
print(len(history), digest.hexdigest())
"""


def test_twenty_attaches_leave_the_results_bit_identical(command, python):
    script = write("job.py", LONG_JOB)
    with started(python, script, 10**9) as job:
        job.stdout.readline()
        with started(command, "attach", job.pid) as first:
            assert any("warning: history keeps" in line for line in first.stderr)
            first.send_signal(signal.SIGINT)
            assert "job.py:12" in first.communicate()[0]
        for _ in range(19):
            assert "verdict: " in output_of(command, "attach", "--seconds", "0.1", job.pid)
        Path("stop").touch()
        watched, complaints = job.communicate()
    Path("stop").unlink()
    assert (job.returncode, complaints) == (0, "")
    assert output_of(python, script, watched.split()[0]) == "\n" + watched
