#include "src/collect/ingest/kernel_stubs.h"

#include <string.h>

#include "report/base/strings.h"
#include "src/collect/symbols/demangle.h"

#define STUB "__device_stub_" /* and then the kernel's mangled name */

static const char *text_before(const char *text, const char *stops, pool *memory)
{
    return pool_adopt(memory, checked(strndup(text, strcspn(text, stops))));
}

/* Returns a key for a function's bare name, such as "scale" for "void model::scale<float>(float
 * *)". */
static uint64_t key_of(const char *function, pool *memory)
{
    static const char unnamed[] = "(anonymous namespace)";
    const char *scope = strstr(function, unnamed);
    if (scope != NULL && scope == strpbrk(function, "<("))
        function = scope + strlen(unnamed);
    const char *name = text_before(function, "<(", memory), *start = name + strlen(name);
    while (start > name && start[-1] != ' ' && start[-1] != ':')
        start--;
    return key_text(key_text(0, STUB), start);
}

bool is_kernel_stub(key_table *keys, int64_t process, const char *function)
{
    if (function == NULL)
        return false;
    pool memory = {0};
    bool is_stub = starts_with(function, STUB);
    if (is_stub)
        function = demangle(text_before(function + strlen(STUB), "(", &memory), &memory);
    uint64_t key = key_of(function, &memory);
    pool_free(&memory);
    bool is_known = keys_find(keys, process, key) != 0;
    if (is_stub && !is_known)
        keys_add(keys, process, key, true);
    return is_stub || is_known;
}
