"""What watching adds to a call that hits its cache. docs/internals/benchmarks.md has the method."""

import statistics

from watching import against_bare, beside_bare, take_turns

# Each work's title, and its repeats in one turn.
FUNCTIONS = {
    "function": ("tf.function, a cached call", 3000),
    "concrete": ("tf.function, a concrete call", 3000),
    "op": ("TensorFlow, an eager op", 20000),
}
COMPILES = {
    "jit": ("jax.jit, a cached call", 30000),
    "keyword": ("jax.jit, with a keyword", 30000),
    "op": ("JAX, an eager op", 30000),
    "compile": ("torch.compile, a cached call", 10000),
}


def allowed_percent(bare):
    """Five percent or a microsecond, whichever is more."""
    return max(5, 100 * 1e-6 / statistics.median(bare))


def measure(script, works):
    counts = {work: count for work, (_, count) in works.items()}
    for work, times in take_turns(beside_bare(script), counts, rounds=6).items():
        yield from against_bare(works[work][0], times, allowed_percent(times["bare"]))


def functions():
    yield "tf.function", lambda: measure("function_calls.py", FUNCTIONS)


def compiles():
    yield "JAX and torch.compile", lambda: measure("compiled_calls.py", COMPILES)
