#include "probes/python/runtimes.h"

gb_hosted_runtime gb_hosted_runtimes[] = {
    {
        .builder = {.runtime = "jax", .unit = "compiles"},
        .package = "jax",
        .awaited = "jax.numpy",
        .adapter = "probes.jax.adapter",
        .library = "/jaxlib/",
        .if_missed = "JAX was loaded in a way that graphbloat cannot follow",
    },
    {
        .builder = {.runtime = "pytorch", .unit = "compiles"},
        .package = "torch",
        .awaited = "torch._dynamo",
        .adapter = "probes.dynamo.adapter",
        .library = "/libtorch_python.so",
        .if_missed = "PyTorch was loaded in a way that hides torch.compile from graphbloat",
    },
    {.package = NULL},
};
