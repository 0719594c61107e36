"""The job's Python code: its lifetime, its frames, its encoding, and whose it is."""

import os
from pathlib import Path

import pytest
from harness import errors, marked, query, reasons, watch, write

pytestmark = pytest.mark.usefixtures("binding")


def test_fresh_code_is_freed_and_its_successor_at_the_same_address_is_told_apart(any_python):
    source = write(
        "job.py",
        """
        import weakref
        from miniflow_binding import add, one, run
        references, addresses = [], set()
        for step in range(200):
            code = compile("run(add(one, one))", f"/fresh/{step}.py", "exec")
            exec(code)
            references.append(weakref.ref(code))
            addresses.add(id(code))
            del code
        print(sum(reference() is not None for reference in references), len(addresses))
        """,
    )
    result, _ = watch(any_python, source)
    alive, addresses = map(int, result.stdout.split())
    assert alive == 0 and addresses < 200
    assert query("SELECT count(DISTINCT file) FROM frames WHERE file LIKE '/fresh/%'") == [(200,)]


def test_each_line_of_a_long_function_has_its_own_number_text_and_loop(any_python):
    header = "from miniflow_binding import add, one\n"
    loops = (f"for _{i} in range(1):\n\n    add(one, one)  # {i}\n" for i in range(500))
    source = write("job.py", header + "".join(loops))
    watch(any_python, source)
    stored = query(f"SELECT line, source, loop_line FROM frames WHERE file = '{source}'")
    assert sorted(stored)[1:] == [
        (3 * i + 4, f"    add(one, one)  # {i}", 3 * i + 2) for i in range(500)
    ]


def test_a_site_that_has_been_seen_is_recognised_without_frame_objects(any_python):
    """The slow way to read a stack leaves a frame object on each frame, which takes memory."""
    source = write(
        "job.py",
        """
        import gc, sys, types
        from miniflow_binding import add, one
        def count_frames():
            return sum(type(each) is types.FrameType for each in gc.get_referents(generator))
        def steps():
            add(one, one)
            yield
        counts = []
        for _ in range(100):
            generator = steps()
            next(generator)
            counts.append(count_frames())
        print(sys.version_info >= (3, 11) and "t" not in sys.abiflags, counts[0], counts[-1])
        """,
    )
    has_fast_frames, first, last = watch(any_python, source)[0].stdout.split()
    assert (first, last) == ("1", "0" if has_fast_frames == "True" else "1")


@pytest.mark.parametrize(
    ("header", "encoding", "words", "newline"),
    [
        ("# -*- coding: latin-1 -*-", "latin-1", "größer", "\n"),
        ("#!/usr/bin/python\n# vim: set fileencoding=windows-1252 :", "cp1252", "5 €", "\r\n"),
        ("\n# coding=shift_jis", "shift_jis", "表示 \\n", "\n"),
        ("# coding: gbk", "gbk", "损失", "\n"),
        ("# coding: koi8_r", "koi8_r", "потеря", "\r"),
        ("# coding: utf-8", "utf-8", "größer", "\n"),
        ("import os\n# coding: latin-1", "utf-8", "größer", "\n"),
    ],
)
def test_source_is_quoted_in_the_encoding_that_it_declares(
    any_python, header, encoding, words, newline
):
    line = f"    run(add(one, one)); '{words}'"
    text = f"{header}\nfrom miniflow_binding import add, one, run\nfor _ in range(30):\n{line}\n"
    Path("job.py").write_bytes(text.replace("\n", newline).encode(encoding))
    result, _ = watch(any_python, "-c", "import job")
    assert line in result.stderr


@pytest.mark.parametrize(
    ("package", "marker", "blamed"),
    [
        ("torch", "_torch_docs.py", "job.py"),
        ("jax", "_src/interpreters/partial_eval.py", "job.py"),
        ("torch", "my_model.py", "layers.py"),
    ],
)
def test_a_checkout_of_a_framework_is_not_the_users_code(any_python, package, marker, blamed):
    write(f"{package}/{package}/{marker}", "")
    layers = write(
        f"{package}/{package}/nn/layers.py",
        """
        from miniflow_binding import add, one, run
        def layer():
            run(add(one, one))  # BLOAT
        """,
    )
    job = write(
        f"{package}/examples/job.py",
        """
        from layers import layer
        for step in range(30):
            layer()  # BLOAT
        """,
    )
    path = f"{layers.parent}:{os.environ['PYTHONPATH']}"
    (finding,) = errors(watch(any_python, job, env={"PYTHONPATH": path})[1])
    expected = {"job.py": job, "layers.py": layers}[blamed]
    assert (finding["file"], [finding["line"]]) == (str(expected), marked(expected, "BLOAT"))


@pytest.mark.jax
def test_jax_in_a_free_threaded_python_is_inconclusive_for_that_reason(python):
    """An interpreter with a GIL is told that it has none, once sysconfig has read its flags."""
    source = write(
        "job.py",
        """
        import sys, sysconfig
        sysconfig.get_config_vars()
        sys.abiflags = "t"
        import jax
        jax.jit(lambda x: x + 1)(1)
        """,
    )
    _, document = watch(python, source)
    assert "unobserved" in reasons(document)
    messages = " ".join(reason["message"] for reason in document["reasons"])
    assert "free-threaded" in messages and "release" not in messages
