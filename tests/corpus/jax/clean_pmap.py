"""One pmapped function, called many times. JAX 0.12 changed what it closes over."""

import jax
import jax.numpy as jnp

decay, weights = jax.pmap(lambda w: w * 0.9), jnp.ones((1, 4))
for _ in range(50):
    weights = decay(weights)
