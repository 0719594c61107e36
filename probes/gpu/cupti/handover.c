#include "probes/gpu/cupti/handover.h"

#include <dlfcn.h>

#include "probes/gpu/cupti/library.h"
#include "probes/spool/gpu.h"

/* Some are newer than our headers. None has more than four arguments, all integers or pointers. */
#define CLAIMS(X)                             \
    X(cuptiSubscribe)                         \
    X(cuptiSubscribe_v2)                      \
    X(cuptiActivityRegisterCallbacks)         \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiActivityEnable)                    \
    X(cuptiActivityEnableAndDump)             \
    X(cuptiActivityEnableContext)             \
    X(cuptiFinalize)

typedef CUptiResult CUPTIAPI claim(void *first, void *second, void *third, void *fourth);

static void (*leave_cupti)(void);

#define DEFINE(name)                                                                       \
    static claim *real_##name;                                                             \
    static CUptiResult before_##name(void *first, void *second, void *third, void *fourth) \
    {                                                                                      \
        leave_cupti();                                                                     \
        return real_##name(first, second, third, fourth);                                  \
    }
CLAIMS(DEFINE)

#define ROW(name) {#name, &real_##name, before_##name},
static const struct {
    const char *name;
    claim **real;
    claim *replacement;
} claims[] = {CLAIMS(ROW)};

void gb_handover_prepare(void (*leave)(void))
{
    leave_cupti = leave;
    void *cupti = dlopen(GB_CUPTI_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; cupti != NULL && i < sizeof claims / sizeof *claims; i++) {
        *claims[i].real = dlsym(cupti, claims[i].name);
        if (*claims[i].real != NULL)
            gb_host->redirect_clients(claims[i].name, claims[i].replacement);
    }
    dlerror();
}
