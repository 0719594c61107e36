#include "probes/python/sources.h"

#include <string.h>

#include "probes/base/embed.h"

/* The Makefile defines PYTHON_MODULES as X(folder, file) for each probes/folder/file.py. */
#define X(folder, file) GB_EMBED(folder##_##file, "probes/" #folder "/" #file ".py");
PYTHON_MODULES
#undef X

#define X(folder, file) {"probes." #folder "." #file, folder##_##file},
static const struct {
    const char *module;
    const char *text;
} sources[] = {PYTHON_MODULES};
#undef X

const char *gb_hosted_source(const char *module)
{
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        if (strcmp(sources[i].module, module) == 0)
            return sources[i].text;
    return NULL;
}
