/* The self-test for a program that is not Python, as self_test.py is for one that is. It runs in
 * the graphbloat command, and calls libtorch's C++ functions from C. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/pytorch/abi.h"
#include "probes/pytorch/self_test.h"

enum {
    ELEMENTS = 250,
    BYTES = ELEMENTS * sizeof(float),
    PATIENCE_SECONDS = 600,
};

/* An at::Tensor, padded so that C returns it in memory, as C++ does for its destructor's sake. */
typedef struct tensor {
    torch_tensor *body;
    void *padding[2];
} tensor;

/* The names that start with aoti_ are PyTorch's stable C interface. */
#define FUNCTIONS(X)                                                                            \
    X(int32_t, float32, "aoti_torch_dtype_float32", void)                                       \
    X(int32_t, cpu, "aoti_torch_device_type_cpu", void)                                         \
    X(int32_t, empty, "aoti_torch_empty_strided", int64_t rank, const int64_t *sizes,           \
      const int64_t *strides, int32_t type, int32_t device, int32_t index, tensor **made)       \
    X(int32_t, assign, "aoti_torch_assign_tensors", const tensor *from, tensor *to)             \
    X(void, require_gradient, "_ZN3c1010TensorImpl17set_requires_gradEb", torch_tensor *, bool) \
    X(tensor, exp, "_ZN2at4_ops3exp4callERKNS_6TensorE", const tensor *)                        \
    X(tensor, dot, "_ZN2at4_ops3dot4callERKNS_6TensorES4_", const tensor *, const tensor *)     \
    X(void, backward, "_ZNK2at6Tensor9_backwardEN3c108ArrayRefIS0_EERKSt8optionalIS0_ES4_IbEb", \
      const tensor *, const tensor *inputs, size_t count, const void *gradient,                 \
      uint16_t keeps_graph, bool builds_graph)

#define DECLARE(type, name, symbol, ...) type (*name)(__VA_ARGS__);
static struct {
    FUNCTIONS(DECLARE)
} torch;

static bool load(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    bool is_whole = library != NULL;
#define LOAD(type, name, symbol, ...) \
    is_whole = is_whole && (torch.name = dlsym(library, symbol)) != NULL;
    FUNCTIONS(LOAD)
    return is_whole;
}

static bool counts_are(uint64_t live, uint64_t bytes, uint64_t backpropagated)
{
    return gb_pytorch_count(SELF_TEST_LIVE) == live && gb_pytorch_count(SELF_TEST_BYTES) == bytes &&
           gb_pytorch_count(SELF_TEST_BACKPROPAGATED) == backpropagated;
}

/* Each exp saves its result, which is all that the first dot saves too. The second saves the weight
 * before its node is born. Assigning to a tensor drops it. */
static bool agrees(const tensor *weight)
{
    static const void *const no_gradient[2]; /* an empty std::optional */
    torch.require_gradient(weight->body, true);
    tensor inner = torch.exp(weight), outer = torch.exp(&inner), loss = torch.dot(&inner, &outer);
    tensor dropped = torch.dot(weight, weight);
    torch.assign(weight, &dropped);
    torch.assign(weight, &inner);
    torch.assign(weight, &outer);
    bool ok = counts_are(3, 2 * (uint64_t)BYTES, 0);
    torch.backward(&loss, NULL, 0, no_gradient, 0, false);
    ok &= counts_are(3, 0, 3);
    torch.assign(weight, &loss);
    return ok && counts_are(0, 0, 3);
}

GB_EXPORT int gb_pytorch_try_library(const char *path)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    alarm(PATIENCE_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    tensor *weight = NULL;
    if (!load(path) || torch.empty(1, (int64_t[]){ELEMENTS}, (int64_t[]){1}, torch.float32(),
                                   torch.cpu(), 0, &weight) != 0)
        return EXIT_FAILURE;
    return agrees(weight) ? SELF_TEST_AGREED : SELF_TEST_DISAGREED;
}
