#include "probes/tensorflow/late_start.h"

#include <string.h>

#include "probes/base/guest.h"
#include "probes/base/readable.h"
#include "probes/base/strings.h"
#include "probes/cpython/objects.h"
#include "probes/loader/late_hooks.h"
#include "probes/loader/modules.h"
#include "probes/recorder/block.h"
#include "probes/recorder/job.h"
#include "probes/recorder/recorder.h"
#include "probes/tensorflow/caller.h"

enum {
    RECORD_WORDS = 12, /* of pybind11's function_record, as far as its `data` in any version */
};

/* As it is imported, such a module copies the address of each C function that it binds directly. */
static struct extension {
    const char *name;
    bool is_searched;
} extensions[] = {
    {"tensorflow.python._pywrap_tfe", false},
    {"tensorflow.python.client._pywrap_tf_session", false},
    {0},
};

/* A bound function's `self` holds the address of its record first, as a capsule does. */
static void **record_of(py_object *function)
{
    py_object *self =
        py_is(function, "builtin_function_or_method") ? py_get(function, "__self__") : NULL;
    void **field = self != NULL ? (void **)self + py_header_words() : NULL;
    void **record = gb_is_readable((uintptr_t)field) ? *field : NULL;
    bool is_readable =
        gb_is_readable((uintptr_t)record) && gb_is_readable((uintptr_t)&record[RECORD_WORDS - 1]);
    return is_readable ? record : NULL;
}

static void search_function(const char *name, py_object *function)
{
    name += name[0] == '_';
    void **record = starts_with(name, "TF") && gb_late_hooks_has(name) ? record_of(function) : NULL;
    void *real = record != NULL ? gb_find_symbol(name) : NULL;
    for (int i = 0; real != NULL && i < RECORD_WORDS; i++)
        if (record[i] == real)
            gb_late_hooks_add(name, &record[i]);
}

/* Returns whether any module was there to search. */
static bool search_extensions(void)
{
    PY_SCOPE(scope);
    bool has_searched = false;
    if (!py_scope_open(&scope))
        return false;
    for (struct extension *one = extensions; one->name != NULL; one++) {
        py_object *members = one->is_searched ? NULL : py_get(py_module(one->name), "__dict__");
        if (members == NULL)
            continue;
        py.Py_IncRef(py_module(one->name));
        py_object *names = py_keys(members), *functions = py_values(members);
        for (size_t i = 0, count = py_count(names); i < count; i++) {
            const char *name = py_text(py_at(names, i));
            search_function(name != NULL ? name : "", py_at(functions, i));
        }
        has_searched = one->is_searched = true;
    }
    return has_searched;
}

static void on_loaded(void)
{
    search_extensions();
}

static void on_end(void)
{
    if (gb_probe_is_late() && search_extensions())
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "TensorFlow was still being imported when the watch ended");
}

GB_BLOCK_LISTENER(.loaded = on_loaded, .end = on_end);

bool tf_is_asking_for_trace_timer(void)
{
    GB_KEEP_ERRNO;
    PY_SCOPE(scope);
    py_object *frame = gb_probe_is_late() && py_scope_open(&scope) ? py_top_frame() : NULL;
    while (frame != NULL && strcmp(py_frame_function(frame), "get_cell") == 0)
        frame = py_outer_frame(frame);
    return frame != NULL && strcmp(py_frame_function(frame), "_maybe_define_function") == 0;
}

void tf_doubt_unseen_graph(void)
{
    if (gb_probe_is_late() && !tf_caller_fills_scratch())
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "nodes were added to a TensorFlow graph that is older than the "
                               "watch: make it inside the watch, or use 'graphbloat run'");
}
