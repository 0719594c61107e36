#include "probes/python/host.h"

#include <stdlib.h>
#include <string.h>

#include "probes/cpython/garbage.h"
#include "probes/python/arrays.h"
#include "probes/python/calls.h"
#include "probes/python/fallbacks.h"
#include "probes/python/isolated_call.h"
#include "probes/python/runtimes.h"
#include "probes/python/sources.h"
#include "probes/recorder/block.h"
#include "probes/stacks/autograph.h"
#include "probes/stacks/python.h"

#define HOST_FUNCTION(name)                                                               \
    static py_object *name(__attribute__((unused)) py_object *self, py_object *arguments, \
                           __attribute__((unused)) py_object *keywords)

HOST_FUNCTION(source)
{
    const char *module;
    if (!py.PyArg_ParseTuple(arguments, "s", &module))
        return NULL;
    return py.Py_BuildValue("z", gb_hosted_source(module));
}

HOST_FUNCTION(runtime_number)
{
    const char *name;
    if (!py.PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    for (int row = 0; gb_hosted_runtimes[row].package != NULL; row++)
        if (strcmp(gb_hosted_runtimes[row].builder.runtime, name) == 0)
            return py.Py_BuildValue("i", row);
    return py_none();
}

HOST_FUNCTION(site)
{
    py_object *frame;
    if (!py.PyArg_ParseTuple(arguments, "O", &frame))
        return NULL;
    return py.Py_BuildValue("K", frame != py._Py_NoneStruct ? gb_python_site_of(frame)
                                                            : GB_SITE_UNKNOWN);
}

HOST_FUNCTION(site_of_lines)
{
    size_t count = (size_t)py.PyTuple_Size(arguments), read = 0;
    gb_python_location *lines = calloc(count + 1, sizeof *lines);
    PY_SCOPE(scope);
    for (py_scope_open(&scope); lines != NULL && scope.is_open && read < count; read++) {
        py_object *line = py_at(arguments, read);
        const char *file = py_text(py_at(line, 0)), *function = py_text(py_at(line, 1));
        lines[read] =
            (gb_python_location){file != NULL ? file : "?", function != NULL ? function : "?",
                                 (int)py_integer(py_at(line, 2))};
    }
    gb_site at = read > 0 ? gb_python_site_within(NULL, lines, read) : GB_SITE_UNKNOWN;
    free(lines);
    return py.Py_BuildValue("K", at);
}

HOST_FUNCTION(build)
{
    uint64_t runtime;
    gb_site at;
    gb_build done;
    gb_cause *cause = &done.cause;
    if (!py.PyArg_ParseTuple(arguments, "KKyKKKii(yyyyy)KK", &runtime, &at, &done.function,
                             &done.code, &done.cache, &done.occasion, &done.role, &done.change,
                             &cause->code, &cause->function, &cause->scope, &cause->subject,
                             &cause->detail, &done.held, &done.time_ns))
        return NULL;
    if (cause->code[0] == '\0')
        cause->code = NULL;
    return py.Py_BuildValue("K", gb_record_build(&gb_hosted_runtimes[runtime].builder, at, &done));
}

HOST_FUNCTION(fate)
{
    uint64_t runtime, number;
    gb_build_fate which;
    if (!py.PyArg_ParseTuple(arguments, "KKi", &runtime, &number, &which))
        return NULL;
    gb_record_fate(&gb_hosted_runtimes[runtime].builder, number, which);
    return py_none();
}

HOST_FUNCTION(use)
{
    uint64_t runtime;
    if (!py.PyArg_ParseTuple(arguments, "K", &runtime))
        return NULL;
    gb_record_use(gb_hosted_runtimes[runtime].builder.runtime);
    return py_none();
}

HOST_FUNCTION(doubt)
{
    const char *message;
    if (!py.PyArg_ParseTuple(arguments, "s", &message))
        return NULL;
    gb_record_inconclusive(GB_REASON_UNOBSERVED, message);
    return py_none();
}

HOST_FUNCTION(follow_loads)
{
    (void)arguments;
    gb_block_follow_loads();
    return py_none();
}

HOST_FUNCTION(count_reachable)
{
    size_t count = (size_t)py.PyTuple_Size(arguments), reachable = 0;
    py_object **references = calloc(count, sizeof(py_object *));
    if (references != NULL) {
        for (size_t i = 0; i < count; i++)
            references[i] = py.PyTuple_GetItem(arguments, (ssize_t)i);
        reachable = gb_python_count_reachable(references, count);
    }
    free(references);
    return py.Py_BuildValue("n", (ssize_t)reachable);
}

static const py_method methods[] = {
    {"source", source, PY_ANY_ARGUMENTS, NULL},
    {"runtime_number", runtime_number, PY_ANY_ARGUMENTS, NULL},
    {"site", site, PY_ANY_ARGUMENTS, NULL},
    {"site_of_lines", site_of_lines, PY_ANY_ARGUMENTS, NULL},
    {"build", build, PY_ANY_ARGUMENTS, NULL},
    {"fate", fate, PY_ANY_ARGUMENTS, NULL},
    {"use", use, PY_ANY_ARGUMENTS, NULL},
    {"doubt", doubt, PY_ANY_ARGUMENTS, NULL},
    {"follow_loads", follow_loads, PY_ANY_ARGUMENTS, NULL},
    {"count_reachable", count_reachable, PY_ANY_ARGUMENTS, NULL},
    {"on_failure", gb_host_on_failure, PY_ANY_ARGUMENTS, NULL},
    {"guarded", gb_host_guarded, PY_ANY_ARGUMENTS, NULL},
    {"observed", gb_host_observed, PY_ANY_ARGUMENTS, NULL},
    {"timed", gb_host_timed, PY_ANY_ARGUMENTS, NULL},
    {"watch_calls", gb_host_watch_calls, PY_ANY_ARGUMENTS, NULL},
    {"fallback", gb_host_fallback, PY_ANY_ARGUMENTS, NULL},
    {"note_build", gb_host_note_build, PY_ANY_ARGUMENTS, NULL},
    {"sample_with", gb_host_sample_with, PY_ANY_ARGUMENTS, NULL},
    {"last_sample", gb_host_last_sample, PY_ANY_ARGUMENTS, NULL},
    {"array_bytes", gb_host_array_bytes, PY_ANY_ARGUMENTS, NULL},
    {"site_bytes", gb_host_site_bytes, PY_ANY_ARGUMENTS, NULL},
    {"site_pile", gb_host_site_pile, PY_ANY_ARGUMENTS, NULL},
    {0},
};

py_object *gb_host_module(void)
{
    py_object *module = py.PyModule_New("probes.python.host");
    for (const py_method *method = methods; module != NULL && method->name != NULL; method++) {
        py_object *function = py.PyCFunction_NewEx(method, NULL, NULL);
        if (function == NULL ||
            py.PyDict_SetItemString(py.PyModule_GetDict(module), method->name, function) != 0) {
            py.Py_DecRef(module);
            module = NULL;
        }
        py.Py_DecRef(function);
    }
    return module;
}
