#include "src/collect/symbols/origin.h"

#include <fnmatch.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#include "report/base/strings.h"
#include "src/runtimes/runtimes.h"

/* The first pattern that matches decides. They are extended globs, and * also matches a slash. */
typedef struct rule {
    const char *pattern;
    const char *origin;
} rule;

static const rule python_rules[] = {
    {"*/torchinductor_*([!/])/*", "runtime"}, /* these two are what torch.compile generates */
    {"<eval_with_key>*", "runtime"},
    {"*/tensorflow?(_core)/python/*", "runtime"}, /* not installed in the usual way */
    {"*/__autograph_generated_file*", "runtime"},
    {INSTALLED "*", "package"},
    {"*/lib?(64)/python[23].+([0-9])?(t)/*", "package"},
    {"<frozen *", "package"},
    {"*/bin/*([!./])", "package"}, /* the script that pip writes for a package's command */
    {NULL, "user"},
};

static const rule module_rules[] = {
    {"*/lib@(tensorflow|miniflow|torch|c10|graphbloat)*([!/]).so*([!/])", "runtime"},
    {"*/lib@(cuda|cudart|cupti|cublas|cublasLt|cudnn*([!/])|nccl).so*([!/])", "runtime"},
    {INSTALLED "*", "package"},
    {"?(/usr?(/local))/lib?(64)/*", "package"},
    {"*/@(libc|libstdc++|libpthread|libgomp|ld-linux*).so*([!/])", "package"},
    {"", "package"}, /* generated code */
    {NULL, "user"},
};

/* For code that was inlined into the user's module. */
static const rule header_rules[] = {
    {"*/@(graphbloat|miniflow).h", "runtime"},
    {"*/@(cuda_runtime.h|*.cudafe1.stub.c|include/crt/*)", "runtime"},
    {"*/include/@(c++|tensorflow|torch|ATen|c10|cccl|cub|thrust)/*", "package"},
    {"/usr?(/local)/include/*", "package"},
    {NULL, "user"},
};

static const char *classify(const rule *rules, const char *path)
{
    while (rules->pattern != NULL && fnmatch(rules->pattern, path, FNM_EXTMATCH) != 0)
        rules++;
    return rules->origin;
}

static bool is_in_checkout(const char *file, const checkout *one)
{
    for (const char *at = file; (at = strstr(at, one->folder)) != NULL; at++) {
        char marker[PATH_MAX];
        snprintf(marker, sizeof marker, "%.*s%s%s", (int)(at - file), file, one->folder,
                 one->marker);
        if (access(marker, F_OK) == 0)
            return true;
    }
    return false;
}

const char *python_origin(const char *file)
{
    const char *origin = classify(python_rules, file);
    for (const known_runtime *runtime = known_runtimes; runtime->name != NULL; runtime++) {
        if (fnmatch(runtime->installed, file, FNM_EXTMATCH) == 0)
            return "runtime";
        for (const checkout *one = runtime->checkouts; one->folder != NULL; one++)
            if (equals(origin, "user") && is_in_checkout(file, one))
                return "runtime";
    }
    return origin;
}

/* nvcc links the CUDA runtime into the program, with no lines, unless it is told otherwise. */
static bool is_static_cuda_runtime(const char *file, const char *function)
{
    return file == NULL && function != NULL &&
           fnmatch("@(cuda[A-Z]|__cuda|libcudart_static_)*", function, FNM_EXTMATCH) == 0;
}

const char *native_origin(const char *module, const char *file, const char *function)
{
    if (is_static_cuda_runtime(file, function))
        return "runtime";
    const char *origin = equals(function, "_start") ? "package" : classify(module_rules, module);
    return equals(origin, "user") && file != NULL ? classify(header_rules, file) : origin;
}
