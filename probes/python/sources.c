#include "probes/python/sources.h"

#include <string.h>

/* Each is a folder of probes/, and a file in it. */
// clang-format off
#define EACH_SOURCE(X) \
    X(python, boot) X(python, events) X(python, hooks) X(python, signature) X(python, causes) \
    X(jax, adapter) X(jax, arguments) X(jax, callee) X(jax, history) \
    X(dynamo, adapter) X(dynamo, guards)
// clang-format on

#define EMBED(folder, file)                                                                    \
    __asm__(".pushsection .rodata\n" #folder "_" #file ": .incbin \"probes/" #folder "/" #file \
            ".py\"\n.byte 0\n.popsection");                                                    \
    extern const char folder##_##file[] __attribute__((visibility("hidden")));

EACH_SOURCE(EMBED)

#define ENTRY(folder, file) {"probes." #folder "." #file, folder##_##file},

static const struct {
    const char *module;
    const char *text;
} sources[] = {EACH_SOURCE(ENTRY)};

const char *gb_shim_source(const char *module)
{
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        if (strcmp(sources[i].module, module) == 0)
            return sources[i].text;
    return NULL;
}
