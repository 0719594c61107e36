#include "probes/python/fallbacks.h"

#include "probes/python/runtimes.h"
#include "probes/stacks/autograph.h"
#include "probes/stacks/python.h"

enum {
    MAX_TRACED_FRAMES = 64
};

py_object *gb_host_fallback(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    uint64_t runtime, number;
    py_object *frame, *traced;
    gb_fallback_kind kind;
    gb_cause cause;
    if (!py.PyArg_ParseTuple(arguments, "KOOiK(yyyyy)", &runtime, &frame, &traced, &kind, &number,
                             &cause.code, &cause.function, &cause.scope, &cause.subject,
                             &cause.detail))
        return NULL;
    gb_python_location inner[MAX_TRACED_FRAMES];
    ssize_t count = 0;
    for (; count < py.PyTuple_Size(traced) && count < MAX_TRACED_FRAMES; count++)
        if (!py.PyArg_ParseTuple(py.PyTuple_GetItem(traced, count), "yyi", &inner[count].file,
                                 &inner[count].function, &inner[count].line))
            return NULL;
    gb_site site =
        gb_python_site_within(frame != py._Py_NoneStruct ? frame : NULL, inner, (size_t)count);
    gb_record_fallback(&gb_hosted_runtimes[runtime].builder, site, kind, number, &cause);
    return py_none();
}
