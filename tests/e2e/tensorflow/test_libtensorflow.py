"""C programs on TensorFlow's C library, with no wrapper."""

from pathlib import Path

import pytest
from harness import (
    PROGRAMS,
    compile_program,
    errors,
    execute,
    marked,
    preload,
    query,
    reasons,
    report,
    watch,
)

pytestmark = pytest.mark.libtensorflow

SOURCE = PROGRAMS / "tensorflow_c_api.c"


@pytest.fixture(scope="module")
def library(pytestconfig, python):
    """The library and its headers: conda-forge's, or else the wheel's, which has the C API too."""
    prefix = pytestconfig.getoption("libtensorflow")
    if prefix:
        prefix = Path(pytestconfig.invocation_params.dir, prefix)
        return prefix / "lib/libtensorflow.so", prefix / "include"
    (package,) = python.parents[1].glob("lib/*/site-packages/tensorflow")
    return package / "libtensorflow_cc.so.2", package / "include"


@pytest.fixture(scope="module")
def c_program(library, tmp_path_factory):
    path, headers = library
    flags = [
        "-g",
        "-O1",
        "-isystem",
        headers,
        path,
        *path.parent.glob("libtensorflow_framework.so.2"),
    ]
    flags += [f"-Wl,-rpath,{path.parent},--allow-shlib-undefined"]
    return compile_program(SOURCE, tmp_path_factory.mktemp("c_api") / "program", *flags)


@pytest.mark.parametrize("route", ["operation", "gradient", "import", "while"])
def test_each_route_leaves_exact_counts_and_names_its_line_and_loop(c_program, route):
    bare = execute(c_program, route)
    watched = preload(c_program, route, env={"GRAPHBLOAT_OUTPUT": "job.db"})
    assert (watched.returncode, watched.stdout) == (0, bare.stdout), watched.stderr
    assert [path.name for path in Path().iterdir()] == ["job.db"]
    assert query("SELECT sum(count) FROM births", "job.db") == [(int(bare.stdout),)]
    assert query("SELECT count(*) FROM runs WHERE execute_ns > 0", "job.db") == [(27,)]

    document = report("job.db")
    (finding,) = errors(document)
    assert (finding["file"], [finding["line"]]) == (str(SOURCE), marked(SOURCE, route))
    assert [finding["loop"]["line"]] == marked(SOURCE, "LOOP")
    assert (finding["iterations"], document["reasons"]) == (25, [])


def test_a_saved_model_is_counted(c_program, python):
    export = """import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
x = tf.placeholder(tf.float32)
y = x * tf.Variable(2.0)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    tf.saved_model.simple_save(sess, "model", {"x": x}, {"y": y})
"""
    assert execute(python, "-c", export).returncode == 0
    nodes = int(preload(c_program, "none", "model").stdout)
    assert nodes > 10
    assert (report()["verdict"], report()["totals"]["nodes"]) == ("clean", nodes)


def test_nodes_that_get_in_unseen_fail_the_cross_check(c_program):
    nodes = int(preload(c_program, "unhooked").stdout)
    document = report()
    assert (document["verdict"], reasons(document)) == ("inconclusive", ["cross-check-failed"])
    assert document["totals"]["nodes"] == nodes


def test_calls_through_ctypes_keep_a_healthy_job_from_being_clean(library, python, habits):
    source = f"""import ctypes, subprocess
ctypes.CDLL("{library[0]}").TF_NewGraph()
subprocess.run(["{habits}", "healthy"])"""
    _, document = watch(python, "-c", source)
    assert (document["verdict"], reasons(document)) == ("inconclusive", ["unobserved"])
