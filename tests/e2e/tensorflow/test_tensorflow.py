"""What the TensorFlow adapter measures from Python, and what it admits that it cannot see."""

import textwrap
from pathlib import Path

import pytest
from harness import BUILD, errors, marked, query, reasons, watch

pytestmark = pytest.mark.tensorflow

HEADER = "import numpy as np, tensorflow.compat.v1 as tf; tf.disable_eager_execution()"


def program(body, header=HEADER):
    Path("job.py").write_text(header + textwrap.dedent(body))
    return Path("job.py")


def test_embedded_bytes_and_the_limit_agree_with_the_graph_def(python):
    source = program("""
        data = np.ones((256, 1024), "float32")
        with tf.Session() as sess:
            for _ in range(10):
                before = sess.graph_def.ByteSize()
                sess.run(tf.reduce_sum(tf.constant(data), 0))  # DENSE
                tf.constant(0.5, shape=[5000, 5000])  # REPEATED
                sess.run(tf.constant(["abc", "defg"]))  # STRINGS
            size = sess.graph_def.ByteSize()
            print((2**31 - 1 - size) // (size - before))
        """)
    result, document = watch(python, source)
    by_line = {finding["line"]: finding for finding in errors(document)}
    dense, repeated, strings = (
        by_line[marked(source, m)[0]] for m in ("DENSE", "REPEATED", "STRINGS")
    )
    assert (dense["bytes"], repeated["bytes"], strings["bytes"]) == (10 * (2**20 + 4), 40, 70)
    assert dense["iterations_to_limit"] == pytest.approx(int(result.stdout), abs=1)
    assert "2 GB limit" in result.stderr


def test_extending_and_planning_are_preparation_of_the_run_that_needs_them(python):
    source = program("""
        one = tf.constant(1.0)
        with tf.Session() as sess:
            for _ in range(3):
                sess.run(one)
            tf.add(one, one)
            sess.run(one)
        """)
    watch(python, source)
    runs = query("SELECT graph_size, follows_birth, prepare_ns > 0, execute_ns > 0 FROM runs")
    assert runs == [(1, 1, 1, 1), (1, 0, 1, 1), (1, 0, 1, 1), (2, 1, 1, 1)]
    assert query("SELECT label, runs FROM signatures") == [("Const", 4)]


def test_every_call_of_a_callable_is_a_run(python):
    source = program("""
        from tensorflow.core.protobuf.config_pb2 import CallableOptions
        tf.constant(1.0, name="answer")
        with tf.Session() as sess:
            call = sess._make_callable_from_options(CallableOptions(fetch=["answer:0"]))
            print(sum(call()[0] for _ in range(17)))
            del call
        """)
    result, document = watch(python, source)
    assert (result.stdout, document["verdict"]) == ("17.0\n", "clean")
    assert query("SELECT label, newest, runs FROM signatures") == [("answer", 1, 17)]


def test_threads_that_build_on_one_graph_get_exact_counts(python):
    source = program("""
        from concurrent.futures import ThreadPoolExecutor
        sess, one = tf.Session(), tf.constant(1.0)
        def first(_):
            return sess.run(tf.add(one, one))  # FIRST
        def second(_):
            return sess.run(tf.square(tf.negative(one)))  # SECOND
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda index: (first, second)[index % 2](index), range(160)))
        """)
    _, document = watch(python, source)
    added = {finding["line"]: finding["added"] for finding in errors(document)}
    assert added == {marked(source, "FIRST")[0]: 80, marked(source, "SECOND")[0]: 160}
    assert document["reasons"] == []


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_record_into_the_same_capture(python, method):
    source = program(f"""
        import glob, multiprocessing, time
        one = tf.constant(1.0)
        def work():
            with tf.Session() as sess:
                for _ in range(10):
                    sess.run(one + one)  # BLOAT
        def running_threads():
            return sum(") S " not in open(p).read() for p in glob.glob("/proc/self/task/*/stat"))
        if __name__ == "__main__":
            # The first op starts a thread. A fork during its start deadlocks TensorFlow itself.
            while running_threads() > 1:
                time.sleep(0.05)
            workers = [multiprocessing.get_context("{method}").Process(target=work) for _ in "ab"]
            [worker.start() for worker in workers]
            [worker.join() for worker in workers]
        """)
    _, document = watch(python, source)
    (finding,) = errors(document)
    assert [finding["line"], finding["added"]] == [*marked(source, "BLOAT"), 20]
    assert (document["totals"]["runs"], document["reasons"]) == (20, [])


def notes(document, kind):
    return [finding for finding in document["findings"] if finding["kind"] == kind]


def test_only_a_small_plan_that_is_run_very_often_is_overhead(python):
    source = program("""
        x = tf.placeholder(tf.float32, [None, 2])
        small, wide = tf.Variable(tf.ones([2, 1])), tf.Variable(tf.ones([2, 20000]))
        step = tf.train.GradientDescentOptimizer(0.01).minimize
        losses = [tf.reduce_mean(tf.square(tf.matmul(x, kernel))) for kernel in (small, wide)]
        few, large = step(losses[0]), step(losses[1])
        looped = tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            for index in range(1000):
                sess.run(few, {x: np.ones((4, 2))})  # SMALL
                sess.run(large, {x: np.ones((1, 2))})
                sess.run(losses[0], {x: np.ones((10000, 2))})
                sess.run(looped)
                index and sess.run(small)
        """)
    _, document = watch(python, source)
    (note,) = document["findings"]
    assert (note["kind"], [note["line"]]) == ("run-overhead", marked(source, "SMALL"))
    assert (note["iterations"], document["verdict"]) == (1000, "clean")
    assert 0 < note["lost_seconds"] < document["job"]["seconds"]
    assert "an in-graph loop would save" in note["cause"]


@pytest.mark.parametrize("flow", [1, 2], ids=["v1", "v2"])
def test_a_loop_that_only_waits_for_an_outside_op_is_noted(python, flow):
    source = program(f"""
        from tensorflow.python.ops import control_flow_util  # 1.14 has no public switch
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = {flow == 2}
        queue = tf.FIFOQueue(100, tf.float32, shapes=[[]])
        weight = tf.Variable(3.0, use_resource=True)
        optimizer = tf.train.GradientDescentOptimizer(0.1)
        train = optimizer.minimize(tf.square(weight))  # OUTSIDE
        dropped = queue.dequeue()  # OUTSIDE
        batch, reset = queue.dequeue(), weight.assign(3.0)
        checked = tf.assert_less(weight, 100.0)

        def waiting_for(make):
            def body(index):
                with tf.control_dependencies([make()]):
                    return index + 1
            return tf.while_loop(lambda index: index < 5, body, [0], parallel_iterations=1)

        loops = [waiting_for(lambda: op) for op in (train, dropped, checked)]
        loops.append(waiting_for(lambda: weight.assign_sub(queue.dequeue() * batch)))
        with tf.control_dependencies([reset]):
            loops.append(waiting_for(lambda: weight.assign_add(1.0)))
        with tf.control_dependencies([reset]):
            loops.append(tf.identity(weight))
        with tf.Session() as sess:
            sess.run([weight.initializer, queue.enqueue_many([np.ones(50)])])
            print([sess.run(loop) for loop in loops])
        """)
    _, document = watch(python, source)
    assert query("SELECT count(*) FROM births WHERE op LIKE '%While'") == [(5 if flow == 2 else 0,)]
    found = notes(document, "outside-loop")
    assert [note["line"] for note in found] == marked(source, "OUTSIDE")
    assert "ApplyGradientDescent" in found[0]["cause"] and "QueueDequeue" in found[1]["cause"]
    assert [(line["role"], line["function"]) for line in found[0]["related"]] in (
        [("waits", "body")],
        [("waits", "waiting_for")],
    )
    assert document["verdict"] == "clean"


def test_a_graph_that_never_runs_is_inconclusive(python):
    _, document = watch(python, program("\ntf.constant(1.0)"))
    assert (document["verdict"], reasons(document)) == ("inconclusive", ["never-ran"])


def test_a_traced_function_beside_a_session_is_judged_or_else_doubted(python):
    source = program(
        """
        with tf.Graph().as_default(), tf.Session() as sess:
            sess.run(tf.constant(1.0))
        double = tf.function(lambda x: 2 * x, autograph=False)
        for step in range(3):
            double(tf.constant(step))
        print(tf.__version__)
        """,
        header="import tensorflow.compat.v1 as tf; tf.enable_eager_execution()",
    )
    result, document = watch(python, source)
    if result.stdout.startswith("1."):
        assert (document["verdict"], reasons(document)) == ("inconclusive", ["unobserved"])
    else:
        assert (document["verdict"], document["totals"]["runs"]) == ("clean", 4)
    assert (document["totals"]["nodes"], document["totals"]["traces"]) == (1, 1)


def test_merely_importing_it_is_no_reason_to_doubt(python):
    source = program(f"\nimport os; os.system('{BUILD}/examples/lr_decay fixed')")
    assert watch(python, source)[1]["verdict"] == "clean"


def test_the_profile_counts_each_name_scope_with_its_children(python):
    source = program("""
        x = tf.placeholder(tf.float32, [2])
        with tf.name_scope("encoder"):
            hidden = tf.tanh(x)
            with tf.name_scope("head"):
                y = tf.exp(tf.negative(hidden))
        with tf.Session() as sess:
            sess.run(y, {x: [1, 2]})
        """)
    _, document = watch(python, source)
    nodes = {scope["path"]: scope["nodes"] for scope in document["profile"]["modules"]}
    assert nodes == {"": 3, "encoder": 3, "encoder/head": 2}  # the placeholder has no scope
