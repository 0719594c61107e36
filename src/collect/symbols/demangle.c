#include "src/collect/symbols/demangle.h"

#include <dlfcn.h>

#include "report/base/strings.h"

const char *demangle(const char *name, pool *memory)
{
    static char *(*decode)(const char *name, char *buffer, size_t *size, int *status);
    if (!starts_with(name, "_Z"))
        return name;
    void *library = decode == NULL ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    if (library != NULL)
        decode = dlsym(library, "__cxa_demangle");
    int status;
    const char *plain =
        decode != NULL ? pool_adopt(memory, decode(name, NULL, NULL, &status)) : NULL;
    return plain != NULL ? plain : name;
}
