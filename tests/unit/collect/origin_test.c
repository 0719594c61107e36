/* Whose code a frame is. */
#include "src/collect/symbols/origin.h"
#include "tests/unit/unit.h"

static const char *const python_files[][2] = {
    {"/home/me/train.py", "user"},
    {"/home/me/tensorflow/models/train.py", "user"},
    {"/home/me/keras/train.py", "user"},
    {"/home/me/bin/train.py", "user"},
    {"/home/me/lib/python_tools/train.py", "user"},
    {"<stdin>", "user"},
    {"/env/lib/python3.11/site-packages/tensorflow/python/ops/math_ops.py", "runtime"},
    {"/usr/lib/python3/dist-packages/keras/backend.py", "runtime"},
    {"/opt/target/tensorflow/python/ops/math_ops.py", "runtime"},
    {"/env/lib/python3.11/site-packages/torch/nn/modules/linear.py", "runtime"},
    {"/env/lib/python3.11/site-packages/jax/_src/pjit.py", "runtime"},
    {"/tmp/torchinductor_me/ab/cabc.py", "runtime"},
    {"/home/me/torch/train.py", "user"},
    {"/env/lib/python3.11/site-packages/torchvision/models/resnet.py", "package"},
    {"/env/lib/python3.11/site-packages/flax/linen/module.py", "package"},
    {"/env/lib/python3.11/site-packages/baselines/ppo.py", "package"},
    {"/usr/lib/python3.11/threading.py", "package"},
    {"/env/bin/train-model", "package"},
    {"<frozen runpy>", "package"},
};

static const char *const native_frames[][3] = {
    {"/home/me/train", "/home/me/train.c", "user"},
    {"/home/me/lib/libmodel.so", NULL, "user"},
    {"/home/me/libtensorflow-demo/train", NULL, "user"},
    {"/home/me/train", "/usr/include/c++/12/functional", "package"},
    {"/home/me/train", "/opt/include/graphbloat.h", "runtime"},
    {"/env/lib/libtensorflow.so.2.19.1", NULL, "runtime"},
    {"/opt/cuda/lib64/libcudart.so.13.0.96", NULL, "runtime"},
    {"/opt/driver/libcuda.so.580.65", NULL, "runtime"},
    {"/home/me/libcuda_model.so", NULL, "user"},
    {"/home/me/train", "/opt/cuda/include/cuda_runtime.h", "runtime"},
    {"/usr/lib/x86_64-linux-gnu/libc.so.6", "./csu/libc-start.c", "package"},
};

TEST_EACH(classifies_python_files, python_files)
{
    ck_assert_str_eq(python_origin(python_files[_i][0]), python_files[_i][1]);
}

TEST_EACH(classifies_native_frames, native_frames)
{
    ck_assert_str_eq(native_origin(native_frames[_i][0], native_frames[_i][1], "f"),
                     native_frames[_i][2]);
}

TEST(does_not_blame_a_cuda_runtime_that_is_linked_in)
{
    ck_assert_str_eq(native_origin("/home/me/train", NULL, "cudaGraphLaunch"), "runtime");
    ck_assert_str_eq(native_origin("/home/me/train", NULL, "libcudart_static_4d8b"), "runtime");
    ck_assert_str_eq(native_origin("/home/me/train", "/home/me/train.cu", "cudaStep"), "user");
}
