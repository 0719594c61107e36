#include "probes/pytorch/profile/module_calls.h"

#include "probes/cpython/objects.h"

enum {
    CALL_SLOT = 50, /* Py_tp_call */
    CALL_WORD = 16, /* its place in PyTypeObject, in builds with a GIL */
};

py_function *real_module_call;
static py_function *our_call;
static py_object *module_class;

static py_function **call_slot_of(py_object *class)
{
    return (py_function **)class + CALL_WORD;
}

void module_calls_watch(py_object *class)
{
    if (*call_slot_of(class) == real_module_call)
        *call_slot_of(class) = our_call;
}

/* A class with several bases is met several times, and is followed only the first. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the classes inherit */
static void watch_subclasses(py_object *class, py_object *list_subclasses)
{
    if (*call_slot_of(class) == our_call)
        return;
    module_calls_watch(class);
    py_object *subclasses = py_keep(py.PyObject_CallFunctionObjArgs(list_subclasses, class, NULL));
    for (size_t i = 0; i < py_count(subclasses); i++)
        watch_subclasses(py_at(subclasses, i), list_subclasses);
}

bool module_calls_open(py_function *replacement)
{
    if (module_class != NULL)
        return true;
    py_object *class = py_get(py_module("torch.nn.modules.module"), "Module");
    if (py.is_free_threaded || !py_is(class, "type") ||
        py.PyType_GetSlot(class, CALL_SLOT) != (void *)*call_slot_of(class))
        return false;
    py_object *list_subclasses = py_item(py_get(py_type_of(class), "__dict__"), "__subclasses__");
    if (list_subclasses == NULL)
        return false;
    py.Py_IncRef(class);
    module_class = class;
    real_module_call = *call_slot_of(class);
    our_call = replacement;
    watch_subclasses(class, list_subclasses);
    return true;
}

bool is_module(py_object *object)
{
    return object != NULL && module_class != NULL &&
           py.PyType_IsSubtype(py_type_of(object), module_class);
}
