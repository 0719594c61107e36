#include "probes/stacks/autograph.h"

#include <string.h>

bool gb_autograph_wrote(const char *file)
{
    return strstr(file, "/__autograph_generated_file") != NULL;
}

static bool is_map_of(py_object *source_map, const char *file)
{
    py_object *generated, *origin;
    if (!py_is(source_map, "dict") ||
        !py.PyDict_Next(source_map, &(ssize_t){0}, &generated, &origin))
        return false;
    const char *mapped = py_text(py_at(generated, 0));
    return mapped != NULL && strcmp(mapped, file) == 0;
}

/* The cache has a factory for each function and set of options, and a factory has one file. What
 * runs now was most likely converted last. */
static py_object *source_map_of(const char *file)
{
    py_object *api = py_module("tensorflow.python.autograph.impl.api");
    py_object *functions = py_values(py_get(api, "_TRANSPILER._cache._cache.data"));
    for (size_t i = py_count(functions); i-- > 0;) {
        py_object *factories = py_values(py_at(functions, i));
        for (size_t j = 0; j < py_count(factories); j++) {
            py_object *source_map = py_get(py_at(factories, j), "source_map");
            if (is_map_of(source_map, file))
                return source_map;
        }
    }
    return NULL;
}

void gb_autograph_map(gb_python_location *location)
{
    py_object *source_map = source_map_of(location->file);
    py_object *generated = py_keys(source_map), *origins = py_values(source_map);
    for (size_t i = 0; i < py_count(generated); i++) {
        if (py_integer(py_at(py_at(generated, i), 1)) != location->line)
            continue;
        py_object *origin = py_at(origins, i);
        const char *file = py_text(py_get(origin, "loc.filename"));
        const char *function = py_text(py_get(origin, "function_name"));
        if (file != NULL)
            *location = (gb_python_location){file, function != NULL ? function : "<lambda>",
                                             (int)py_integer(py_get(origin, "loc.lineno"))};
        return;
    }
}
