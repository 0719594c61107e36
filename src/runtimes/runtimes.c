#include "src/runtimes/runtimes.h"

#include "report/model/report.h"

#define CHECKOUTS(...) .checkouts = ((const checkout[]){__VA_ARGS__, {0}})
#define FEATURES(...) .features = ((const feature[]){__VA_ARGS__, {0}})

const known_runtime known_runtimes[] = {
    {
        .name = "TensorFlow",
        .installed = INSTALLED "@(tensorflow?(_core|_estimator)|keras|tf_keras)/*",
        .library = "libtensorflow*",
        CHECKOUTS({"/keras/", "src/backend/common/keras_tensor.py"},
                  {"/keras/", "engine/base_layer.py"}, {"/tf_keras/", "engine/base_layer.py"},
                  {"/tf_keras/", "src/engine/base_layer.py"}),
        FEATURES({"TensorFlow sessions", "tensorflow_sessions", offsetof(totals, nodes)},
                 {"tf.function", "tensorflow_functions", offsetof(totals, traces)}),
    },
    {
        .name = "PyTorch",
        .installed = INSTALLED "@(torch|functorch)/*",
        .library = "libtorch_cpu*",
        CHECKOUTS({"/torch/", "_torch_docs.py"}, {"/functorch/", "../torch/_torch_docs.py"}),
        FEATURES({"PyTorch autograd", "torch_autograd", offsetof(totals, autograd_nodes)},
                 {"torch.compile", "torch_compile", offsetof(totals, compiles)}),
    },
    {
        .name = "JAX",
        .installed = INSTALLED "@(jax|jaxlib)/*",
        .library = "@(libjax_common|xla_extension)*",
        CHECKOUTS({"/jax/", "_src/interpreters/partial_eval.py"}, {"/jaxlib/", "xla_client.py"}),
        FEATURES({"JAX", "jax_jit", offsetof(totals, compiles)}),
    },
    {.name = NULL},
};
