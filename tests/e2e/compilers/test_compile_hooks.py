"""The adapters as guests of the real JAX and torch.compile, and of releases that have changed."""

import os
import re

import pytest
from harness import PROGRAMS, errors, execute, marked, query, reasons, watch, write

CONVERT_FRAME = "torch._dynamo.convert_frame"
WRAPPED = {
    "jax": ["jax._src.compiler:compile_or_get_cached", "jax._src.util:clear_all_caches"],
    "torch": [
        f"{CONVERT_FRAME}:_compile",
        f"{CONVERT_FRAME}:is_recompilation",
        f"{CONVERT_FRAME}:exceeds_recompile_limit|exceeds_cache_size_limit",
        f"{CONVERT_FRAME}:get_and_maybe_log_recompilation_reasons"
        "|get_and_maybe_log_recompilation_reason",
    ],
}
FRAMEWORKS = [pytest.param(name, marks=getattr(pytest.mark, name)) for name in WRAPPED]


def watch_changed(python, framework, changes):
    """Returns the names that the doubts hold, each of which comes from one child."""
    result, document = watch(python, PROGRAMS / "break_hooks.py", framework, *changes)
    assert result.stdout.splitlines() == ["[4, 6, 6]"] * len(changes), result.stderr
    assert document["verdict"] == "inconclusive"
    messages = (reason["message"] for reason in document["reasons"])
    return {re.search(r"but its (\w+)|adapter met", one)[1] or "error" for one in messages}


def names_of(functions):
    return {re.search(r":(\w+)", function)[1] for function in functions}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_function_that_is_renamed_or_takes_other_arguments_is_a_doubt(python, framework):
    functions = WRAPPED[framework]
    changes = [f"repacked:{functions[0]}", *(f"renamed:{one}" for one in functions)]
    assert watch_changed(python, framework, changes) == {"error", *names_of(functions)}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_function_that_is_no_longer_called_is_a_doubt(python, framework):
    functions = [one for one in WRAPPED[framework] if "clear" not in one]  # only names a cause
    changes = [f"bypassed:{one}" for one in functions]
    assert watch_changed(python, framework, changes) == names_of(functions)


def assert_unchanged(python, source):
    bare = execute(python, source)
    assert bare.returncode == 0, bare.stderr
    watched, document = watch("sh", "-c", '"$0" "$1" 2>stderr', python, source)
    assert watched.stdout == bare.stdout
    with open("stderr") as stderr:
        assert stderr.read() == bare.stderr
    return document


@pytest.mark.jax
def test_jax_behaves_the_same_and_a_warm_cache_hides_nothing(python):
    source = write(
        "job.py",
        """
        import gc, os, pickle, sys, traceback, warnings, weakref
        import jax, numpy as np
        jax.config.update("jax_compilation_cache_dir", "cache")
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        jax.config.update("jax_traceback_filtering", "off")

        def scale(x, factor):
            if factor == 0:
                warnings.warn("no factor", stacklevel=30)
                print([frame.name for frame in traceback.extract_stack()])
            return x * 12 / (12 - factor)

        jitted = jax.jit(scale, static_argnums=1)
        for factor in range(12):
            print(jitted(np.ones(2), factor))  # BLOAT
        print(jitted.lower(np.ones(2), 1).as_text())
        print(sorted(name for name in os.listdir("cache") if "scale" in name))
        try:
            jitted(np.ones(2), [])
        except ValueError as error:
            print(str(error).splitlines()[0], len(traceback.extract_tb(error.__traceback__)))
        print(pickle.loads(pickle.dumps(jax.clear_caches)) is jax.clear_caches)
        print(sorted(vars(jitted)))

        function = lambda x: x + 1
        jax.jit(function)(np.ones(3)).block_until_ready()
        reference = weakref.ref(function)
        del function
        gc.collect()
        print(reference(), sorted(sys.modules))
        """,
    )
    document = assert_unchanged(python, source)
    (error,) = errors(document)
    assert (error["line"], error["added"]) == (*marked(source, "BLOAT"), 12)
    assert len({name[:60] for name in os.listdir("cache") if "scale" in name}) == 12


@pytest.mark.torch
def test_dynamo_behaves_the_same(python):
    source = write(
        "job.py",
        """
        import gc, sys, traceback, weakref
        import torch
        from torch._dynamo.utils import counters

        def backend(graph, inputs):
            print(graph.code, [frame.name for frame in traceback.extract_stack()])
            return graph.forward

        def pick(x, index):
            return torch.index_select(x, 0, index) + 1

        compiled = torch.compile(pick, backend=backend, fullgraph=True)
        for size in 2, 3, 4, 5:
            x = torch.ones(size)
            print(compiled(x, torch.tensor([1])))
        try:
            compiled(x, torch.tensor([9]))
        except IndexError as error:
            print([frame.name for frame in traceback.extract_tb(error.__traceback__)])
        x = torch.ones(2, 2)
        compiled(x, torch.tensor([1]))
        reference = weakref.ref(x)
        del x
        gc.collect()
        print(reference(), counters["stats"], counters["graph_break"], sorted(sys.modules))
        """,
    )
    document = assert_unchanged(python, source)
    assert (document["verdict"], document["totals"]["compiles"]) == ("clean", 3)
    assert query("SELECT runs FROM signatures ORDER BY newest") == [(1,), (4,), (1,)]


@pytest.mark.wheel
def test_one_process_with_two_frameworks_gives_one_report(python):
    source = write(
        "job.py",
        """
        import jax, numpy as np, torch
        jax.monitoring.clear_event_listeners()
        total = jax.jit(lambda x: x.sum())
        scale = torch.compile(lambda x, name: x * len(name), backend="eager")
        for size in range(1, 13):
            total(np.ones(size))  # jax
            scale(torch.ones(2), "x" * size)  # pytorch
        """,
    )
    _, document = watch(python, source)
    found = {error["runtime"]: [error["line"], error["added"]] for error in errors(document)}
    assert found == {
        "jax": [*marked(source, "jax"), 12],
        "pytorch": [*marked(source, "pytorch"), 8],
    }
    assert reasons(document) == []
