/* Makes Python functions of C functions. All of it needs the GIL. */
#ifndef GB_CPYTHON_FUNCTIONS_H
#define GB_CPYTHON_FUNCTIONS_H

#include <stddef.h>

#include "probes/cpython/api.h"

/* A Python function that is written in C. `keywords` may be NULL. Returns a new reference. */
typedef py_object *py_function(py_object *self, py_object *arguments, py_object *keywords);

/* PyMethodDef, always with the flags PY_ANY_ARGUMENTS. */
struct py_method {
    const char *name;
    py_function *function;
    int flags;
    const char *documentation;
};

enum {
    PY_ANY_ARGUMENTS = 3, /* METH_VARARGS | METH_KEYWORDS */
    PY_FILE_INPUT = 257,
};

static inline py_object *py_none(void)
{
    py.Py_IncRef(py._Py_NoneStruct);
    return py._Py_NoneStruct;
}

/* Makes a Python function of `method`, whose `self` is `state`. Takes that reference over. */
static inline py_object *py_closure(const py_method *method, py_object *state)
{
    py_object *closure = state != NULL ? py.PyCFunction_NewEx(method, state, NULL) : NULL;
    py.Py_DecRef(state);
    return closure;
}

#endif
