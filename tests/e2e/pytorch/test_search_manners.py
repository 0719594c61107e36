"""The search for holders runs none of the job's code, and leaves its tools and objects alone."""

import pytest
from harness import marked, output_of, watch, write
from programs import whole

pytestmark = pytest.mark.torch


def same_bare_and_watched(python, source):
    job = write("job.py", source)
    result, document = watch(python, job)
    assert result.stdout == output_of(python, job) != ""
    assert "Traceback" not in result.stderr
    return document["findings"]


def test_no_method_of_the_jobs_is_called_and_nothing_outlives_its_time(python):
    source = whole("""
        import gc
        calls = []
        def noisy(name):
            return lambda *_: calls.append(name) or 1
        class Key:
            __repr__, __eq__, __hash__ = noisy("repr"), noisy("eq"), lambda self: id(self)
        class Kept(list):
            __len__, __iter__, __getitem__ = noisy("len"), noisy("iter"), noisy("getitem")
            __getattr__ = noisy("getattr")
            __del__ = noisy("del")
        def train(steps):
            table = {Key(): Kept()}
            for _ in range(steps):
                next(iter(table.values())).append(step())  # store
        gc.disable()
        for steps in (3, 40):
            train(steps)
            calls.append(steps)
        print(calls, gc.isenabled(), sys.gettrace())
        """)
    (finding,) = same_bare_and_watched(python, source)
    assert finding["holder"]["path"] == "table[...]"


def test_a_tracer_keeps_its_events_and_the_creating_line_is_blamed(python):
    source = whole("""
        lines = collections.Counter()
        def trace(frame, event, argument):
            lines[frame.f_lineno] += frame.f_code is train.__code__
            return trace
        def train(kept):
            for _ in range(40):
                loss = step()
                kept.append(loss)
        kept = []
        sys.settrace(trace)
        train(kept)
        is_mine = sys.gettrace() is trace
        sys.settrace(None)
        print(is_mine, +lines)
        """)
    (finding,) = same_bare_and_watched(python, source)
    assert finding["source"].strip().startswith("loss = model(")
    assert finding["holder"]["path"] == "kept"
    assert "the line that stores them was not seen" in finding["hint"]


def test_an_audit_hook_that_refuses_tracing_is_asked_once(python):
    source = whole("""
        asked = []
        def audit(event, arguments):
            if event == "sys.settrace":
                asked.append(event)
                raise RuntimeError(event)
        sys.addaudithook(audit)
        kept = [step() for _ in range(40)]
        print(len(asked) <= 1)
        """)
    assert len(same_bare_and_watched(python, source)) == 1


def test_a_long_import_is_not_traced_to_its_end_and_the_store_is_still_found(python):
    write(
        "large.py",
        "import __main__\n"
        "before = len(__main__.switches)\n"
        "for _ in range(20_000):\n"
        "    pass\n"
        "stopped = len(__main__.switches) > before\n",
    )
    source = whole("""
        switches, kept = [], []
        sys.addaudithook(lambda event, _: event == "sys.settrace" and switches.append(event))
        for _ in range(40):
            loss = step()
            if switches:
                import large
            kept.append(loss)  # store
        print(large.stopped)
        """)
    result, document = watch(python, write("job.py", source))
    assert result.stdout == "True\n"
    assert [finding["line"] for finding in document["findings"]] == [*marked(source, "store")]


def test_a_short_lived_threads_store_is_not_put_on_the_line_that_waits(python):
    source = whole("""
        kept = []
        def keep(value):
            kept.append(value)  # store
        for _ in range(40):
            thread = threading.Thread(target=keep, args=[step()])
            thread.start()  # waits
            thread.join()  # waits
        print(len(kept))
        """)
    (finding,) = same_bare_and_watched(python, source)
    assert finding["line"] not in marked(source, "waits")
