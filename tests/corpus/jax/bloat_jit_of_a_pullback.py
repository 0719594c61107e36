"""Each input's pullback is jitted afresh, then used for a handful of cotangents."""

import jax
import jax.numpy as jnp

weights = jnp.ones((10, 10))


def logits(x):
    return jnp.tanh(weights @ x)


basis = list(jnp.eye(10))
for sample in range(25):
    x = jnp.full(10, sample / 25)
    pullback = jax.jit(jax.vjp(logits, x)[1])  # BLOAT-OK
    rows = [pullback(v) for v in basis]  # BLOAT
