"""Explaining a rebuild does not copy a large argument. test_python_host.py has JAX's cases."""

import pytest
from harness import query, watch, write

SIZE = 1_000_000


@pytest.mark.functions
def test_tf_function(python):
    source = write(
        "job.py",
        f"""
        import tracemalloc, tensorflow as tf
        step = tf.function(lambda text: tf.constant(1), autograph=False)
        texts = ["x" * {SIZE} + str(number) for number in range(4)]
        for text in texts[:-1]:
            step(text)
        tracemalloc.start()
        step(texts[-1])
        print(tracemalloc.get_traced_memory()[1])
        """,
    )
    result, _ = watch(python, source)
    assert int(result.stdout) < 8 * SIZE
    assert query("SELECT cause FROM births ORDER BY id")[-1][0].endswith("xxx3'")


@pytest.mark.torch
def test_torch_compile(python):
    source = write(
        "job.py",
        f"""
        import torch
        step = torch.compile(lambda x, text: x + len(text), backend="eager")
        for number in range(3):
            step(torch.ones(1), "x" * {SIZE} + str(number))
        """,
    )
    watch(python, source)  # a search of the guard's whole text would never end
    cause = query("SELECT cause FROM births WHERE cause IS NOT NULL ORDER BY id")[-1][0]
    assert cause.startswith("argument text of <lambda> changed value") and cause.endswith("xx2'")
