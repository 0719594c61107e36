"""graphbloat.watch() judges its own block, as the wrapper would."""

import pytest
from corpus import corpus, counter, disguised
from harness import GRAPHBLOAT, errors, marked, output_of, report, write

pytestmark = pytest.mark.usefixtures("package")


@pytest.mark.parametrize(
    ("module", "pattern"),
    [
        pytest.param("torch._dynamo", "autograd/*", marks=pytest.mark.torch),
        pytest.param("os", "autograd/bloat_history_list", marks=pytest.mark.torch),
        pytest.param("jax", "jax/*_static_learning_rate", marks=pytest.mark.jax),
        pytest.param("os", "jax/bloat_static_learning_rate", marks=pytest.mark.jax),
        pytest.param("tensorflow", "tf_function/*", marks=pytest.mark.functions),
    ],
)
def test_the_corpus_with_the_framework_imported_before_or_inside(module, pattern, python):
    paths = corpus(pattern)
    copies = disguised(path.read_text() for path in paths)
    output_of(python, counter("in_block.py"), module, *copies)
    for path, copy in zip(paths, copies, strict=True):
        document = report(f"{copy}.db")
        assert document["verdict"] == path.name.partition("_")[0], path.name
        assert sorted({each["line"] for each in errors(document)}) == marked(path, "BLOAT")


BLOCKS = """\
import gc, graphbloat, torch
model, kept = torch.nn.Linear(4, 1), []
def train(leaks):
    for _ in range(30):
        loss = model(torch.ones(4)).sum()
        loss.backward()
        if leaks:
            kept.append(loss)
def failure_of(call, kind):
    try:
        call()
    except kind as error:
        return str(error)
train(True)
for leaks in (True, False, True):
    with graphbloat.watch() as report:
        train(leaks)
    assert report.totals.autograd_nodes == 30 * 4, report.totals
    assert report.verdict == ("bloat" if leaks else "clean"), str(report)
    assert [each.holder.path for each in report.findings] == ["kept"] * leaks
assert "kept.append(loss)" in failure_of(report.check, AssertionError)

with graphbloat.watch("kept.db") as report:
    assert "not ready" in failure_of(lambda: report.verdict, graphbloat.Error)
    assert "do not nest" in failure_of(graphbloat.watch().__enter__, graphbloat.Error)
    table = torch.ones(1000)
report.check(max_memory="4kB")
assert "over its budget" in failure_of(lambda: report.check(max_memory=3999), AssertionError)
assert "needs a size" in failure_of(lambda: report.check(max_memory="x"), graphbloat.Error)
assert graphbloat.load("kept.db").totals == report.totals

try:
    with graphbloat.watch() as report:
        train(False)
        raise KeyError
except KeyError:
    print(report.verdict, report.totals.runs)
"""


@pytest.mark.torch
@pytest.mark.parametrize("wrapper", [[], [GRAPHBLOAT, "run", "--"]], ids=["late", "wrapped"])
def test_blocks_follow_one_another(wrapper, python):
    assert output_of(*wrapper, python, write("job.py", BLOCKS)) == "inconclusive 30\n"
    if wrapper:
        document = report()
        assert (document["reasons"], document["totals"]["runs"]) == ([], 5 * 30)
        assert [each["holder"]["path"] for each in document["findings"]] == ["kept"]


def test_importing_the_package_does_nothing(any_python):
    source = """\
import os, sys
before = dict(os.environ), list(sys.meta_path)
import graphbloat
assert before == (os.environ, sys.meta_path)
print("libgraphbloat" in open("/proc/self/maps").read())
with graphbloat.watch() as report:
    pass
print(report.verdict, report.reasons[0].code, before == (os.environ, sys.meta_path))
"""
    assert output_of(any_python, "-c", source) == "False\ninconclusive no-runtime True\n"


@pytest.mark.torch
def test_a_child_of_the_block_is_watched_and_an_earlier_worker_is_doubted(python):
    source = """\
import multiprocessing, time, graphbloat, torch
def leak():
    weight, kept, end = torch.ones(4, requires_grad=True), [], time.process_time() + 0.3
    while len(kept) < 30 or time.process_time() < end:
        kept.append(weight.exp().sum())
        kept[-1].backward()
pool = multiprocessing.get_context("fork").Pool(1)
with graphbloat.watch() as earlier:
    torch.ones(1)
    time.sleep(0.1)
    pool.apply(leak)
with graphbloat.watch() as own:
    child = multiprocessing.get_context("fork").Process(target=leak)
    child.start()
    child.join()
print(earlier.verdict, own.verdict)
"""
    assert output_of(python, write("job.py", source)) == "inconclusive bloat\n"
