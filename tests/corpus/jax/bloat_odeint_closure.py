"""A sweep hands odeint a new closure at every step."""

import jax.numpy as jnp
from jax.experimental.ode import odeint

times = jnp.linspace(0.0, 1.0, 4)


def final_value(rate):
    return odeint(lambda y, t: -rate * y, 1.0, times)[-1]  # BLOAT


for rate in range(14):
    final_value(jnp.float32(rate))  # BLOAT-OK
