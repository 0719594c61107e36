"""Every result of a jitted function is kept."""

import jax
import jax.numpy as jnp

shift, start, kept = jax.jit(lambda x, by: x + by), jnp.ones((512, 1024)), []
for step in range(120):
    kept.append(shift(start, step).block_until_ready())  # NOTE
