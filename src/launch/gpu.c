#include "src/launch/gpu.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes/spool/gpu.h"
#include "report/base/strings.h"
#include "src/launch/descriptors.h"

enum {
    TIMEOUT_S = 60, /* eight cold devices take a good part of this to start */
    OLDEST_DRIVER = 13000,
    CUDA_ERROR_STUB_LIBRARY = 34,
    CUDA_ERROR_NO_DEVICE = 100,
};

/* Checks the driver's version. With a driver that is too old, CUPTI 13.2 recurses until the job
 * crashes. */
static bool is_new_enough(void *driver, problem *obstacle)
{
    int (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
    int version = 0;
    return (get_version != NULL && get_version(&version) == 0 && version >= OLDEST_DRIVER) ||
           fail(obstacle, "the driver is for CUDA %d.%d, and CUPTI needs one for CUDA 13",
                version / 1000, version % 1000 / 10);
}

static bool ask_driver(problem *obstacle)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*initialise)(unsigned) = driver != NULL ? dlsym(driver, "cuInit") : NULL;
    int (*count)(int *) = initialise != NULL ? dlsym(driver, "cuDeviceGetCount") : NULL;
    if (count == NULL)
        return fail(obstacle, "there is no CUDA driver (%s)", dlerror());
    int devices = 0, result = initialise(0);
    if (result == 0)
        result = count(&devices);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return fail(obstacle, "there is no CUDA driver (libcuda.so.1 is the toolkit's stub)");
    if (result == CUDA_ERROR_NO_DEVICE || (result == 0 && devices == 0))
        return fail(obstacle, "there is no CUDA device");
    if (result != 0)
        return fail(obstacle, "the CUDA driver does not start (error %d)", result);
    return is_new_enough(driver, obstacle);
}

/* Whether there is a CUDA device. A child process asks the driver, since the driver starts threads
 * and this process has yet to fork. If no answer comes, the job's own processes will report any
 * problem. */
static bool has_device(problem *obstacle)
{
    problem *answer =
        mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        return true;
    pid_t asker = fork();
    if (asker == 0) {
        silence(STDOUT_FILENO);
        silence(STDERR_FILENO);
        unsetenv(GB_INJECTION_VARIABLE);
        signal(SIGALRM, SIG_DFL);
        alarm(TIMEOUT_S);
        _exit(!ask_driver(answer));
    }
    if (asker > 0)
        waitpid(asker, NULL, 0);
    *obstacle = *answer;
    munmap(answer, sizeof *answer);
    return obstacle->text[0] == '\0';
}

bool gpu_can_be_watched(const char *probe, problem *obstacle)
{
    char library[PATH_MAX + sizeof GB_CUPTI_LIBRARY];
    snprintf(library, sizeof library, "%.*s/" GB_CUPTI_LIBRARY, (int)(strrchr(probe, '/') - probe),
             probe);
    if (access(library, R_OK) != 0)
        return fail(obstacle, "%s is missing: build graphbloat with a CUDA 13 toolkit", library);
    const char *injected = getenv(GB_INJECTION_VARIABLE);
    if (injected != NULL && injected[0] != '\0' && !equals(injected, probe))
        return fail(obstacle, "another profiler already owns CUPTI (%s is %s)",
                    GB_INJECTION_VARIABLE, injected);
    return has_device(obstacle);
}
