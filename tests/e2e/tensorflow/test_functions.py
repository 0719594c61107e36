"""Programs that use tf.function, Keras and tf.data get the right verdict, lines, causes and counts.

The rules judge each process alone, so the programs run as the children of one job.
"""

import re

import pytest
from corpus import account_of, corpus, counter, disguised
from harness import errors, marked, query, reasons, watch, write

pytestmark = pytest.mark.functions

CORPUS = corpus("tf_function*/*")
SHARES = 3  # so that no one test is long

# For each marked line: its kind, its cause and words of its fix. Whether Keras's discarded traces
# are ever freed depends on its version.
NEW_FUNCTION = ("'(forward|<lambda>)' is a new tf.function object each time", "hoist")
COMPILED = ("growth|churn", r"compile\(\) is called again .*", "call compile() once")
LOADED = ("churn", "the SavedModel is loaded again .*", "load the model once")


def argument(name, function, how, fix):
    return "growth", re.escape(f"argument {name} of {function} changed {how}") + ".*", fix


EXPECTED = {
    "bloat_arguments": [
        argument("tokens[1]", "total", "value: 8 -> 9 -> 10 -> 11", "pass a tensor"),
        argument("settings", "amplify", "identity: it is another Settings", "the object once"),
        argument("options['rate']", "decay", "value: 2.0 -> 2.25 -> 2.5 -> 2.75", "pass a tensor"),
        argument("batch['audio']", "energy", "shape: (2, 13) -> (2, 14) -> (2, 15) -> ", "pad"),
        argument("losses", "average", "length: 9 -> 10 -> 11 -> 12", "pass a tensor"),
        ("growth", r"argument path .* value: (\.\.\.\S{30,44}\.png'( -> )?){4}", "pass a tensor"),
        argument("x", "widen", "dtype: bool -> float16 -> float32 -> float64", "cast"),
    ],
    "bloat_dataset_mapped_again": [("growth", "a new dataset traces '<lambda>'.*", "dataset once")],
    "bloat_datasets_kept": [("growth", "a new dataset traces 'scale'.*", "dataset once")],
    "bloat_function_per_call": [("churn", *NEW_FUNCTION)],
    "bloat_functions_kept": [("growth", *NEW_FUNCTION)],
    "bloat_jacobian_per_step": [("churn", "vectorizing.*", "in one tf.function")],
    "bloat_keras_compile_in_loop": [COMPILED],
    "bloat_keras_model_per_request": [("churn", "the model is a new one .*", "the model once")],
    "bloat_load_per_request": [LOADED, LOADED],
    "bloat_method_of_new_object": [("churn", "the object is a new one .*'apply'", "object once")],
    "bloat_python_step_arg": [argument("step", "train_step", "value: 27 -> 28 -> 29", "a tensor")],
    "bloat_reduce_per_epoch": [("growth", "Dataset.reduce traces .*", "in one tf.function")],
    "bloat_taped_calls": [argument("step", "loss_at", "value: 6 -> 7 -> 8 -> 9", "pass a tensor")],
    "bloat_tf_keras_compile_in_loop": [COMPILED],
    "bloat_threads": [argument("tokens", "score", "shape: (", "input_signature")],
    "bloat_three_steps": [argument("exponent", "power", "value: 2 -> 3 -> 4", "pass a tensor")],
    "bloat_unpadded_lengths": [argument("tokens", "__call__", "shape: (", "input_signature")],
}


def run_together(python, sources):
    """Returns the report, and what is known of each program."""
    paths = disguised(sources)
    result, document = watch(python, counter("count_traces.py"), *paths)
    assert "Traceback" not in result.stderr, result.stderr
    assert {finding["file"] for finding in document["findings"]} <= set(map(str, paths))
    jobs = [account_of(path) for path in paths]
    for job, path in zip(jobs, paths, strict=True):
        mine = [finding for finding in errors(document) if finding["file"] == str(path)]
        job.path, job.errors = path, sorted(mine, key=lambda finding: finding["line"])
    return document, jobs


def calls_of_each_trace(job):
    return query(
        f"""SELECT coalesce(signatures.runs, 0) FROM builds JOIN graphs ON graphs.id = builds.graph
            JOIN processes ON processes.id = process
            LEFT JOIN signatures ON signatures.graph = builds.graph AND newest = position
            WHERE pid = {job.pid} ORDER BY position"""
    )


def check_counts(job):
    """A function that was loaded counts once it is called. A taped call has a name of its own."""
    calls = [count for (count,) in calls_of_each_trace(job)]
    assert sum(calls) == len(job.called)
    loaded = {name for name in job.called if name.startswith("__inference_")} - set(job.traced)
    assert len(calls) == len(job.traced) + len(loaded)
    if not loaded and not any(name.startswith("__forward_") for name in job.called):
        assert sorted(calls) == sorted(map(job.called.count, job.traced))


@pytest.mark.parametrize("share", range(SHARES))
def test_verdicts_lines_causes_and_counts(python, share):
    paths = CORPUS[share::SHARES]
    document, jobs = run_together(python, [path.read_text() for path in paths])
    assert document["reasons"] == []
    assert document["totals"]["runs"] == sum(len(job.called) for job in jobs)
    assert document["totals"]["traces"] == sum(len(calls_of_each_trace(job)) for job in jobs)
    assert document["totals"]["nodes"] == 0
    for path, job in zip(paths, jobs, strict=True):
        print(path.stem)  # a failure then names its program
        assert [finding["line"] for finding in job.errors] == marked(path, "BLOAT")
        expected = EXPECTED[path.stem] if path.stem.startswith("bloat") else []
        for finding, (kind, cause, fix) in zip(job.errors, expected, strict=True):
            assert (finding["runtime"], finding["unit"]) == ("tensorflow", "traces")
            assert re.fullmatch(kind, finding["kind"]) and re.fullmatch(cause, finding["cause"])
            assert fix in finding["fix"]
        if path.parent.name == "tf_function" and job.errors:
            assert job.errors[0]["added"] == len(job.traced)
        check_counts(job)


def test_eager_work_is_clean_whatever_scratch_graphs_it_leaves(python):
    source = """
        import keras, tensorflow as tf, tf_keras
        for library in (keras, tf_keras):
            inputs = library.Input([2])
            doubled = library.layers.Lambda(lambda x: 2 * x)(inputs)
            library.Model(inputs, library.layers.Dense(1)(doubled))(tf.ones([1, 2]))
        """
    _, document = watch(python, write("job.py", source))
    assert query("SELECT count(*) > 0 FROM births") == [(1,)]
    assert (document["verdict"], document["findings"]) == ("clean", [])
    assert [document["totals"][what] for what in ("runs", "nodes", "traces")] == [0, 0, 0]


def test_frames_that_autograph_wrote_are_the_users_lines(python):
    source = """
        import tensorflow as tf
        store = []
        def remember(x):
            if x is not None:
                with tf.init_scope():
                    store.append(tf.constant(1.0) + 1)  # NODES
            return x
        @tf.function
        def step(x, number):
            return remember(x)  # MIDDLE
        with tf.Graph().as_default(), tf.compat.v1.Session() as sess:
            for number in range(12):
                sess.run([step(tf.constant(1.0), number), store[-1]])  # OUTER
        """
    _, (job,) = run_together(python, [source])
    inner, outer = job.errors
    lines = [marked(job.path, mark)[0] for mark in ("NODES", "MIDDLE", "OUTER")]
    assert (inner["line"], inner["function"], inner["added"]) == (lines[0], "remember", 36)
    mine = [frame["line"] for frame in inner["stack"] if frame["file"] == str(job.path)]
    assert [line for line in mine if line in lines] == lines
    assert (outer["line"], inner["unit"], outer["unit"]) == (lines[2], "nodes", "nodes")
    assert query("SELECT role, count(*) FROM builds GROUP BY role") == [("internal", 12)]


# Each renames or replaces something private that we read, in a way that TensorFlow survives.
BREAKAGES = {
    "timer": 'tracing._graph_building_time_counter = monitoring.Counter("/renamed", "")',
    "tracer": 'rewrite(tracing, "_maybe_define_function", "_define")',
    "options": 'rewrite(tracing, "tracing_options", "settings", "_maybe_define_function")',
    "cache": 'function_cache.FunctionCache = renamed(function_cache, "_primary").FunctionCache',
    "arguments": 'default_types.Literal.__name__ = "Constant"',
}

BROKEN = """
    import inspect, types, tensorflow as tf
    from tensorflow.core.function.polymorphism import function_cache
    from tensorflow.core.function.trace_type import default_types
    from tensorflow.python.eager import monitoring
    from tensorflow.python.eager.polymorphic_function import tracing_compilation as tracing

    def rewrite(module, old, new, function=None):
        function = getattr(module, function or old)
        names = tuple(new if name == old else name for name in function.__code__.co_varnames)
        name = new if function.__name__ == old else function.__name__
        function.__code__ = function.__code__.replace(co_name=name, co_varnames=names)

    def renamed(module, name):
        names = {{}}
        exec(inspect.getsource(module).replace(name, "_renamed"), names)
        return types.SimpleNamespace(**names)

    {breakage}
    @tf.function
    def {name}(x, rate):
        return x * rate
    total = 0
    for epoch in range(12):
        for _ in range(8):
            total += int({name}(tf.constant(1), epoch))  # BLOAT
    print(total)
    """


def test_changed_internals_cost_the_cause_or_the_verdict_but_not_the_counts(python):
    sources = [BROKEN.format(name=name, breakage=text) for name, text in BREAKAGES.items()]
    document, jobs = run_together(python, sources)
    assert set(reasons(document)) == {"unobserved"}
    doubted = [reason["message"].split("'")[1] for reason in document["reasons"]]
    for name, job in zip(BREAKAGES, jobs, strict=True):
        assert (job.output, calls_of_each_trace(job)) == ("528\n", [(8,)] * 12), name
        found = [(finding["kind"], finding["cause"]) for finding in job.errors]
        expected = ([("growth", None)], False) if name == "arguments" else ([], True)
        assert (found, name in doubted) == expected, name


def test_watching_frees_nothing_and_keeps_nothing(python):
    source = """
        import gc, weakref, tensorflow as tf
        gc.collect()
        gc.disable()
        collections, graphs = gc.get_stats(), []
        for shift in range(9):
            def shifted(x):
                graphs.append(weakref.ref(x.graph))
                return x + shift
            print(int(tf.function(shifted)(tf.constant(1))))
        del shifted
        print(gc.get_stats() == collections, sum(graph() is not None for graph in graphs))
        gc.collect()
        print(sum(graph() is not None for graph in graphs))
        """
    path = write("job.py", source)
    result, _ = watch(python, path)
    assert result.stdout.endswith("True 9\n0\n")
    assert query("SELECT held FROM builds WHERE held") == [(1,)]
    assert query("SELECT count(*) FROM builds WHERE dropped_ns") == [(9,)]
