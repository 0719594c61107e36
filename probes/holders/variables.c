#include "probes/holders/variables.h"

#include "probes/cpython/objects.h"
#include "probes/cpython/referents.h"
#include "probes/stacks/python_frames.h"

enum {
    INTERPRETER_FRAME_WORD = 3 /* f_frame, in a frame object */
};

/* Since 3.11 the slots are not in the frame object, and an argument that is a cell has only one. */
static bool has_interpreter_frames(void)
{
    return py.PyFrame_GetLasti != NULL;
}

static bool has_item(py_object *tuple, const py_object *item)
{
    for (ssize_t i = 0; i < py_length(tuple); i++)
        if (py.PyTuple_GetItem(tuple, i) == item)
            return true;
    return false;
}

/* Returns how many slots there are, and sets `name` to that of the `wanted` one. */
static size_t list_names(py_object *frame, size_t wanted, py_object **name)
{
    py_object *code = py_keep(py_frame_code(frame));
    py_object *lists[] = {py_get(code, "co_varnames"), py_get(code, "co_cellvars"),
                          py_get(code, "co_freevars")};
    size_t count = 0;
    for (size_t list = 0; list < 3; list++)
        for (size_t i = 0; i < py_count(lists[list]); i++) {
            py_object *next = py.PyTuple_GetItem(lists[list], (ssize_t)i);
            if (list == 1 && has_interpreter_frames() && has_item(lists[0], next))
                continue;
            *name = count++ == wanted ? next : *name;
        }
    return count;
}

size_t variable_count(py_object *frame)
{
    py_object *name = NULL;
    bool can_read = !has_interpreter_frames() || gb_python_layout() != NULL;
    return can_read ? list_names(frame, 0, &name) : 0;
}

const char *variable_name(py_object *frame, size_t slot)
{
    py_object *name = NULL;
    list_names(frame, slot, &name);
    return py_text(name);
}

py_object *variable_value(py_object *frame, size_t slot)
{
    uintptr_t slots =
        has_interpreter_frames()
            ? (uintptr_t)py_word(frame, INTERPRETER_FRAME_WORD) +
                  (uintptr_t)gb_python_layout()->localsplus
            : (uintptr_t)frame + (uintptr_t)py_word(py_type_of(frame), PY_TYPE_SIZE) - sizeof slots;
    return (py_object *)(((const uintptr_t *)slots)[slot] & ~(uintptr_t)GB_REFERENCE_TAGS);
}
