"""Objects have a longer header in a free-threaded Python. These hold in either kind of build."""

import pytest
from harness import errors, marked, watch, write


def test_a_search_of_the_heap_counts_or_declines_and_the_job_goes_on(python):
    write("jax/__init__.py", "from jax import core")
    write("jax/core.py", "")
    source = write(
        "job.py",
        """
        import gc, sys, sysconfig, weakref
        import jax
        gc.disable()
        class Cycle:
            def __init__(self):
                self.me = self
        kept = Cycle()
        host = sys.meta_path[0].find_spec.__globals__["host"]
        print(host.count_reachable(weakref.ref(kept), weakref.ref(Cycle())))
        print(0 if sysconfig.get_config_var("Py_GIL_DISABLED") else 1)
        """,
    )
    result, _ = watch(python, source)
    counted, expected = result.stdout.split()
    assert counted == expected


@pytest.mark.torch
def test_a_job_that_keeps_its_losses_survives_the_retainer_search(python):
    source = write(
        "job.py",
        """
        import sysconfig, torch
        print("made" if sysconfig.get_config_var("Py_GIL_DISABLED") else "stored")
        weight, history = torch.ones(2, requires_grad=True), []
        for step in range(40):
            loss = (weight * step).sum()  # made
            loss.backward()
            history.append(loss)  # stored
        print(weight.grad.tolist())
        """,
    )
    result, document = watch(python, source)
    blamed, gradient = result.stdout.splitlines()
    assert gradient == "[780.0, 780.0]"
    assert [finding["line"] for finding in errors(document)] == marked(source, blamed)
