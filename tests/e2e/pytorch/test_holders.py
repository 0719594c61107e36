"""A finding names what holds the tensors, the line that stores them, and their bytes."""

import csv
import signal

import pytest
from corpus import disguised
from harness import ROOT, marked, rendered, watch, write
from programs import watch_each, whole

pytestmark = pytest.mark.torch

KEEPERS = ROOT / "tests/corpus/keepers"
with open(KEEPERS / "truth.tsv") as table:
    TRUTH = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
ALONE = {
    "bloat_killed_after_fifty_steps.py": 128 + signal.SIGKILL,
    "bloat_killed_server.py": 128 + signal.SIGTERM,
    "note_numpy_copies.py": 0,
    "note_jax_results.py": 0,
}


def assert_is_true(name, findings):
    truth, path = TRUTH[name], KEEPERS / name
    lines = {kind: set(marked(path, kind)) for kind in ("BLOAT", "BLOAT-OK", "CALLER", "NOTE")}
    blamed = {each["line"] for each in findings if each["severity"] == "error"}
    notes = [each for each in findings if each["severity"] == "note"]
    assert bool(blamed) == (truth["verdict"] == "bloat"), name
    assert lines["BLOAT"] <= blamed <= lines["BLOAT"] | lines["BLOAT-OK"], name
    assert [each["kind"] for each in notes] == truth["note"].split(), name
    assert lines["NOTE"] <= {each["line"] for each in notes}, name
    paths = " ".join(each["holder"]["path"] for each in findings if each["holder"])
    assert all(part in paths for part in truth["holder"].split("|")), name
    if truth["megabytes"]:
        kept = sum(each["kept_bytes"] for each in findings) / 1e6
        assert kept == pytest.approx(float(truth["megabytes"]), rel=0.03), name
    advice = " ".join(each["cause"] + each["fix"] for each in findings)
    assert truth["advice_has"] in advice, name
    assert not truth["advice_lacks"] or truth["advice_lacks"] not in advice, name
    return lines["CALLER"]


def test_the_keepers(python):
    sources = {name: (KEEPERS / name).read_text() for name in TRUTH if name not in ALONE}
    results = watch_each(python, sources)
    text = rendered("text")
    for number, (name, (findings, _)) in enumerate(results.items()):
        for line in assert_is_true(name, findings):
            stacks = [frame["line"] for each in findings for frame in each["stack"]]
            assert line in stacks, name
            assert f"job{number}.py" in text


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.jax] * ("jax" in n)) for n in ALONE]
)
def test_the_keepers_that_need_a_job_of_their_own(name, python):
    (copy,) = disguised([(KEEPERS / name).read_text()])
    _, document = watch(python, copy, status=ALONE[name])
    assert_is_true(name, document["findings"])


# Each is kept for 40 steps, by the line that is marked.
HOLDERS = {
    "log.values": """
        @dataclasses.dataclass(slots=True)
        class Log:
            values: list
        log = Log([])
        for _ in range(40):
            log.values.append(step())  # store
        """,
    "Log.shared": """
        class Log:
            shared = []
            def add(self, value):
                self.shared.append(value)  # store
        for _ in range(40):
            Log().add(step())
        """,
    "add.<locals>.kept": """
        def make():
            kept = []
            def add(value):
                kept.append(value)  # store
            return add
        add = make()
        for _ in range(40):
            add(step())
        """,
    "add.__defaults__[0]": """
        def add(value, kept=[]):
            kept.append(value)  # store
        for _ in range(40):
            add(step())
        """,
    "cached.<dict>": """
        @functools.lru_cache(maxsize=None)
        def cached(key):
            return step()
        for key in range(40):
            cached(key)  # store
        """,
    "recent": """
        recent = collections.deque(maxlen=1000)
        for _ in range(40):
            loss = step()
            recent.appendleft(loss)  # store
        """,
    "slots": """
        slots = [None] * 500
        for index in range(40):
            loss = step()
            slots[index] = loss  # store
        """,
    "rebuilt": """
        rebuilt = []
        for _ in range(40):
            loss = step()
            rebuilt = rebuilt + [loss]  # store
        """,
    "head": """
        head = None
        for _ in range(40):
            loss = step()
            head = types.SimpleNamespace(loss=loss, previous=head)  # store
        """,
    "waiting.queue": """
        waiting = queue.Queue()
        for _ in range(40):
            loss = step()
            waiting.put(loss)  # store
        """,
    "episodes": """
        episodes = []
        for _ in range(40):
            episode = [step() for _ in range(3)]
            episodes.append(episode)  # store
        """,
    "elsewhere": """
        def consume(inbox):
            elsewhere = []
            while (loss := inbox.get()) is not None:
                elsewhere.append(loss)  # store
                inbox.task_done()
        inbox = queue.Queue()
        threading.Thread(target=consume, args=[inbox], daemon=True).start()
        for _ in range(40):
            inbox.put(step())
            inbox.join()
        """,
    "model.seen": """
        model.seen = []
        def record(module, inputs, output):
            module.seen.append(output.mean())  # store
        model.register_forward_hook(record)
        for _ in range(40):
            step()
        """,
    "queue.private": """
        queue.private = []
        filler = [[] for _ in range(5000)]
        for _ in range(40):
            loss = step()
            queue.private.append(loss)  # store
        """,
    "history": """
        def train():
            window, history = collections.deque(maxlen=5), []
            for _ in range(40):
                loss = step()
                window.append(loss)
                history.append(loss)  # store
        train()
        """,
}


def test_each_kind_of_holder(python):
    sources = {path: whole(body) for path, body in HOLDERS.items()}
    results = watch_each(python, sources)
    found = {
        path: [(each["line"], each["holder"] and each["holder"]["path"]) for each in findings]
        for path, (findings, _) in results.items()
    }
    assert found == {path: [(*marked(sources[path], "store"), path)] for path in sources}
    for path in ("log.values", "recent", "episodes", "history"):
        assert results[path][0][0]["holder"]["items"] == 40, path


def test_every_caller_and_the_creating_line_are_shown(python):
    source = whole("""
        kept = []
        def keep(value):
            kept.append(value)  # store
        for _ in range(40):
            loss = step()
            keep(loss)  # caller
            keep(loss * 2)  # caller
        """)
    _, document = watch(python, write("job.py", source))
    (finding,) = document["findings"]
    assert [finding["line"]] == marked(source, "store")
    assert finding["holder"] == {"path": "kept", "type": "list", "items": 80}
    assert {"created", "feeds"} <= {each["role"] for each in finding["related"]}
    for format in ("text", "html", "markdown", "sarif", "junit"):
        text = rendered(format)
        assert "kept keeps 80 tensors" in text, format
    for line in marked(source, "caller"):
        assert f"job.py:{line} " in rendered("text")


HEALTHY = {
    "a window of large outputs": """
        recent = []
        for _ in range(60):
            step()
            recent = [*recent[-19:], torch.randn(500, 1000)]
        """,
    "a deque that is still filling": """
        recent = collections.deque(maxlen=100)
        for _ in range(60):
            recent.append((step(), torch.randn(250, 1000)))
        """,
    "data that is loaded before training": """
        data = [(torch.randn(250, 1000) * 2, torch.randn(8)) for _ in range(60)]
        for _ in range(20):
            step()
        """,
    "an optimizer's state, and a copy of the best model": """
        deep = nn.Sequential(*(nn.Linear(500, 500) for _ in range(30)))
        adam = torch.optim.Adam(deep.parameters())
        for _ in range(12):
            step()
            deep(torch.ones(500)).sum().backward()
            adam.step()
            best = {name: value.clone() for name, value in deep.state_dict().items()}
        """,
    "a cell that one call unrolls": """
        class Unrolled(nn.GRUCell):
            def forward(self, inputs, state=None):
                for one in inputs:
                    state = super().forward(one, state)
                return state
        Unrolled(4, 4)(torch.ones(200, 4))
        """,
}


def test_look_alikes_get_no_finding(python):
    results = watch_each(python, {name: whole(body) for name, body in HEALTHY.items()})
    assert {name: findings for name, (findings, _) in results.items() if findings} == {}


def test_what_a_library_keeps_for_an_epoch_is_a_note_and_the_users_own_an_error(python):
    write(
        "env/site-packages/fitter.py",
        """
        def fit(loss_of):
            for epoch in range(3):
                outputs = []
                for _ in range(30):
                    outputs.append(loss_of())
                    outputs[-1].backward()
        """,
    )
    source = whole("""
        import fitter
        fitter.fit(lambda: model(torch.ones(8)).sum())  # note
        for epoch in range(3):
            losses = []
            for _ in range(30):
                losses.append(step())  # error
        """)
    _, document = watch(python, write("job.py", source), env={"PYTHONPATH": "env/site-packages"})
    own, library = document["findings"]
    for finding in (own, library):
        assert [finding["line"]] == marked(source, finding["severity"])
    assert "freed after 30 iterations" in own["cause"]
    assert library["cause_code"] == "library-buffer"


@pytest.mark.parametrize(("mode", "errors"), [("healthy", 0), ("leak", 1)])
def test_a_recursive_model_is_counted_exactly_at_any_depth(mode, errors, python):
    source = """\
import random, sys, torch
random.seed(0)
x, states = torch.ones(2, requires_grad=True), []
def encode(words, padding):
    if padding > 0:
        return encode(words, padding - 1)
    if words == 1:
        return x * 2
    cut = random.randrange(1, words)
    left = encode(cut, 0)
    state = left + encode(words - cut, 0)
    if sys.argv[1] == "leak":
        states.append(state)  # store
    return state
for step in range(100):
    encode(40, random.randrange(700)).backward(torch.ones(2))
"""
    _, document = watch(python, write("job.py", source), mode)
    assert (document["totals"]["autograd_nodes"], document["reasons"]) == (100 * 79, [])
    found = [(each["line"], each["loop"]["line"]) for each in document["findings"]]
    assert found == [(*marked(source, "store"), 15)] * errors
