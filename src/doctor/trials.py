"""The small programs that `graphbloat doctor` watches. They run on Python 3.7 and later.

usage: trials.py TRIAL ANSWER     writes the version of what it tries to the file ANSWER
"""

import importlib
import importlib.util
import os
import sys
from typing import Any

ABSENT = 77  # as in trial.h


def tensorflow_sessions(tensorflow: Any) -> None:
    with tensorflow.Graph().as_default(), tensorflow.compat.v1.Session() as session:
        session.run(tensorflow.constant(1.0) + 1)


def tensorflow_functions(tensorflow: Any) -> None:
    if not tensorflow.executing_eagerly():
        sys.exit(ABSENT)
    tensorflow.function(lambda x: x + 1, autograph=False)(tensorflow.constant(1.0))


def torch_autograd(torch: Any) -> None:
    torch.ones(2, requires_grad=True).exp().sum().backward()


def torch_compile(torch: Any) -> None:
    if not hasattr(torch, "compile"):
        sys.exit(ABSENT)
    torch.compile(lambda x: x.exp() + 1, backend="eager")(torch.ones(2))


def jax_jit(jax: Any) -> None:
    """Each of these comes to the compiler by a way of its own."""
    jax.jit(lambda x: x + 1)(1.0).block_until_ready()
    jax.jit(lambda x: x + 2).lower(1.0).compile()(1.0)
    jax.pmap(lambda x: x + 3)(jax.numpy.ones((1, 2)))
    jax.lax.scan(lambda total, x: (total + x, x), 0.0, jax.numpy.ones(2))


def main(trial: str, answer: str) -> None:
    os.environ.update(CUDA_VISIBLE_DEVICES="", JAX_PLATFORMS="cpu")  # leave the GPUs to their jobs
    sys.path[:] = [folder for folder in sys.path if folder]
    package = trial.partition("_")[0]
    if package != "python" and importlib.util.find_spec(package) is None:
        sys.exit(ABSENT)
    module = None if package == "python" else importlib.import_module(package)
    with open(answer, "w") as file:
        file.write(module.__version__ if module else sys.version.split()[0])
    if module:
        globals()[trial](module)


main(*sys.argv[1:])
