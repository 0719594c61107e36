#include "probes/holders/roots.h"

#include <string.h>

#include "probes/base/strings.h"
#include "probes/cpython/objects.h"
#include "probes/holders/variables.h"

enum {
    BUDGET_OF_ONE_PART = 20 * 1000, /* so that one frame's data cannot hide the next one's */
    BUDGET_OF_PROGRAM = 80 * 1000,
    MOST_FRAMES = 2000,
};

typedef VECTOR(walk_root) frame_list;

/* This only orders the search. The collector has the last word on whose code a frame is. */
static bool is_library_file(const char *file)
{
    return file == NULL || strstr(file, "-packages/") != NULL ||
           strstr(file, "/lib/python3") != NULL || strstr(file, "/lib64/python3") != NULL ||
           starts_with(file, "<frozen ");
}

static py_object *dict_of(py_object *object)
{
    return object != NULL ? py_keep(py.PyObject_GenericGetDict(object, NULL)) : NULL;
}

static py_object *entry_of(py_object *dict, const char *name)
{
    return dict != NULL && py_has_flag(dict, PY_DICT) ? py.PyDict_GetItemString(dict, name) : NULL;
}

static bool is_library_module(py_object *module)
{
    return is_library_file(py_text(entry_of(py.PyModule_GetDict(module), "__file__")));
}

static bool is_library_namespace(py_object *owner)
{
    if (!py_is_class(owner))
        return is_library_module(owner);
    if (((uintptr_t)py_word(owner, PY_TYPE_FLAGS) & PY_HEAP_TYPE) == 0)
        return true;
    const char *name = py_text(entry_of(dict_of(owner), "__module__"));
    py_object *module = name != NULL ? entry_of(py.PySys_GetObject("modules"), name) : NULL;
    if (module == NULL || !py_is_kind_of(module, "module"))
        return false;
    return strcmp(name, "__main__") != 0 && is_library_module(module);
}

/* Lists one thread's frames, outermost first. A launcher such as pytest is a library too, but what
 * it calls is the user's own program. So a user's frame is in a call only under an nn.Module. */
static void list_frames(frame_list *frames, py_object *innermost)
{
    size_t first = frames->count;
    for (py_object *frame = innermost; frame != NULL && frames->count < MOST_FRAMES;
         frame = py_outer_frame(frame))
        vector_add(*frames, {.frame = frame, .is_library = is_library_file(py_frame_file(frame))});
    for (size_t low = first, high = frames->count; low + 1 < high; low++, high--) {
        walk_root outer = frames->items[high - 1];
        frames->items[high - 1] = frames->items[low];
        frames->items[low] = outer;
    }
    bool is_in_module = false;
    for (walk_root *one = frames->items + first; one < frames->items + frames->count; one++) {
        is_in_module |= one->is_library && strcmp(py_frame_function(one->frame), "_call_impl") == 0;
        one->is_in_call = one->is_library || is_in_module;
    }
}

static void list_all_frames(frame_list *frames)
{
    void *own = py_thread_state();
    list_frames(frames, py_top_frame());
    if (py.PyThreadState_GetFrame == NULL)
        return;
    for (void *thread = py.PyInterpreterState_ThreadHead(py.PyInterpreterState_Get());
         thread != NULL; thread = py.PyThreadState_Next(thread))
        if (thread != own)
            list_frames(frames, py_keep(py.PyThreadState_GetFrame(thread)));
}

static void add_variables(walk *tree, walk_root root)
{
    size_t count = variable_count(root.frame);
    for (root.slot = 0; (size_t)root.slot < count; root.slot++) {
        py_object *value = variable_value(root.frame, (size_t)root.slot);
        if (value != NULL)
            walk_add_root(tree, value, root);
    }
}

static void run_part(walk *tree)
{
    walk_run(tree, tree->cost < BUDGET_OF_PROGRAM ? BUDGET_OF_ONE_PART : 0);
}

static void walk_user_frames(walk *tree, const frame_list *frames, bool in_calls)
{
    vector_each(one, *frames)
    {
        if (one->is_library || one->is_in_call != in_calls)
            continue;
        py_object *globals = py_get(one->frame, "f_globals");
        add_variables(tree, *one);
        if (globals != NULL)
            walk_add_root(tree, globals, (walk_root){.frame = one->frame, .slot = ROOT_GLOBALS});
        run_part(tree);
    }
}

/* Entering one may meet more. Those that have been entered are set to NULL. */
static void walk_namespaces(walk *tree, bool of_libraries, size_t budget)
{
    size_t limit = tree->cost + budget;
    for (size_t next = 0; next < tree->namespaces.count && tree->cost < limit; next++) {
        py_object *owner = tree->namespaces.items[next];
        if (owner == NULL || (!of_libraries && is_library_namespace(owner)))
            continue;
        tree->namespaces.items[next] = NULL;
        walk_add_root(tree, owner,
                      (walk_root){.slot = ROOT_MODULE_OR_CLASS, .is_library = of_libraries});
        walk_run(tree, budget / 4);
    }
}

/* The names inside a call come late, since they are gone once it returns. */
void walk_from_program(walk *tree)
{
    frame_list frames = {0};
    list_all_frames(&frames);
    walk_user_frames(tree, &frames, false);
    walk_namespaces(tree, false, BUDGET_OF_ONE_PART);
    walk_user_frames(tree, &frames, true);
    vector_each(one, frames) if (one->is_library) add_variables(tree, *one);
    walk_run(tree, BUDGET_OF_ONE_PART);
    walk_widen(tree, false, BUDGET_OF_ONE_PART);
    free(frames.items);
}

void walk_from_libraries(walk *tree, size_t budget)
{
    py_object *modules = py.PySys_GetObject("modules");
    tree->skips_code = true;
    walk_widen(tree, true, budget / 4);
    if (modules != NULL)
        walk_add_root(tree, modules, (walk_root){.slot = ROOT_GLOBALS, .is_library = true});
    walk_run(tree, budget / 4);
    walk_namespaces(tree, true, budget);
    walk_widen(tree, false, BUDGET_OF_ONE_PART);
    tree->skips_code = false;
}
