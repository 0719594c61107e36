"""Twelve compiles by JAX, each with a table of a million numbers as a static argument."""

import time

import jax

shift = jax.jit(lambda x, static: x + len(static), static_argnums=1)
table = tuple(range(1_000_000))
jax.numpy.ones(2) + 1  # starts the back end

begin = time.process_time()
for index in range(12):
    shift(1.0, (table, index))
print("loop", time.process_time() - begin)
