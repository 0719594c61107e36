/* Finds a device by its name. CUDA's library is loaded only when it is asked for, so that all else
 * runs where there is no CUDA. */
#include "runtime/core/device.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/graph.h"

#define QUOTED(symbol) #symbol
#define NAME_OF(symbol) QUOTED(symbol)

static const mf_host host = {mf_fail, mf_label};

static void path_beside_us(const char *file, char path[PATH_MAX])
{
    Dl_info ours;
    const char *own_path = dladdr(&host, &ours) != 0 ? ours.dli_fname : "";
    const char *slash = strrchr(own_path, '/');
    if (slash != NULL)
        snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - own_path), own_path, file);
    else
        snprintf(path, PATH_MAX, "./%s", file);
}

/* The library is never unloaded: CUDA leaves threads and exit handlers behind. */
static mf_device *open_cuda(void)
{
    char path[PATH_MAX];
    path_beside_us("libminiflow-cuda.so", path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    mf_device_opener *opener = library != NULL ? dlsym(library, NAME_OF(MF_DEVICE_OPENER)) : NULL;
    if (opener != NULL)
        return opener(&host);
    const char *cause = dlerror();
    if (library != NULL)
        mf_fail("%.500s is from another version of miniflow; build the two together", path);
    else if (access(path, F_OK) != 0)
        mf_fail("there is no %.500s; build miniflow with the CUDA toolkit's nvcc on PATH", path);
    else
        mf_fail("cannot load libminiflow-cuda.so, which needs CUDA's runtime and cuBLAS: %.500s",
                cause);
    return NULL;
}

mf_device *mf_device_open(const char *name)
{
    if (name != NULL && strcmp(name, "cpu") == 0)
        return &mf_cpu;
    if (name != NULL && strcmp(name, "cuda") == 0)
        return open_cuda();
    mf_fail("the device must be \"cpu\" or \"cuda\", not \"%.100s\"", name != NULL ? name : "");
    return NULL;
}
