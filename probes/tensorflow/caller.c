#include "probes/tensorflow/caller.h"

#include <string.h>

#include "probes/base/guest.h"

#define TENSORFLOW "/tensorflow/python/"

/* Work that traces what the program did not ask for, and cannot hoist. */
static const struct chore {
    const char *file;
    const char *function; /* NULL for any */
} chores[] = {
    {TENSORFLOW "saved_model/save.py", NULL},
    {TENSORFLOW "saved_model/load.py", "load_partial"},
    {TENSORFLOW "checkpoint/", NULL},
    {TENSORFLOW "data/ops/multi_device_iterator_ops.py", NULL},
    {TENSORFLOW "distribute/input_lib.py", NULL},
    {"/tensorflow/lite/", NULL},
    {"keras/src/export/", NULL},
    {"keras/src/saving/", NULL},
    {"keras/src/engine/base_preprocessing_layer.py", "adapt"},
    {"keras/src/optimizers/", NULL}, /* tf_keras traces an update for each variable */
};

static bool has(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

static bool is_tensorflow_file(const char *file)
{
    return has(file, TENSORFLOW) || has(file, "/tensorflow/lite/");
}

bool tf_is_keras_file(const char *file)
{
    return has(file, "/keras/src/") || has(file, "/tf_keras/src/");
}

static bool is_chore(py_object *frame, const char *file)
{
    for (const struct chore *one = chores; one < chores + sizeof chores / sizeof *chores; one++)
        if (has(file, one->file) &&
            (one->function == NULL || strcmp(py_frame_function(frame), one->function) == 0))
            return true;
    return false;
}

/* A trace for a session has a parent graph. One with no cache initialises another's variables. */
static void read_tracer(tf_caller *caller, py_object *frame)
{
    caller->options = py_local(frame, "tracing_options");
    py_object *parent = py_get(py_local(frame, "current_func_context"), "context.parent_graph");
    caller->is_internal |= (parent != NULL && !py_is(parent, "NoneType")) ||
                           py_is(py_get(caller->options, "function_cache"), "NoneType");
}

static void read_dataset(tf_caller *caller, py_object *frame)
{
    const char *transformation = py_text(py_local(frame, "transformation_name"));
    caller->dataset_function = py_get(py_local(frame, "self"), "_func");
    caller->is_reducing = transformation != NULL && strcmp(transformation, "reduce()") == 0;
}

tf_caller tf_caller_read(void)
{
    tf_caller caller = {0};
    py_object *top = py_top_frame();
    for (py_object *frame = top; frame != NULL; frame = py_outer_frame(frame)) {
        const char *file = py_frame_file(frame);
        bool is_keras = tf_is_keras_file(file);
        if (caller.frame == NULL && !is_tensorflow_file(file)) {
            caller.frame = frame;
            caller.is_internal |= is_keras && caller.dataset_function != NULL;
        }
        if (!is_keras && !is_tensorflow_file(file))
            break;
        caller.is_internal |= is_chore(frame, file);
        if (caller.options == NULL &&
            strcmp(py_frame_function(frame), "_maybe_define_function") == 0)
            read_tracer(&caller, frame);
        else if (caller.dataset_function == NULL && has(file, "/data/ops/structured_function.py"))
            read_dataset(&caller, frame);
    }
    caller.frame = caller.frame != NULL ? caller.frame : top;
    return caller;
}

bool tf_caller_fills_scratch(void)
{
    GB_KEEP_ERRNO;
    PY_SCOPE(scope);
    py_object *frame = py_scope_open(&scope) ? py_top_frame() : NULL;
    for (; frame != NULL; frame = py_outer_frame(frame)) {
        const char *file = py_frame_file(frame);
        if (!is_tensorflow_file(file))
            return false;
        if (has(file, TENSORFLOW "saved_model/save.py") ||
            (has(file, TENSORFLOW "framework/func_graph.py") &&
             strcmp(py_frame_function(frame), "_create_op_internal") == 0))
            return true;
    }
    return false;
}
