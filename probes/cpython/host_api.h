/* What the shim needs of CPython's API beyond stacks/python_api.h. All of it needs the GIL. */
#ifndef GB_SHIM_API_H
#define GB_SHIM_API_H

#include "probes/cpython/api.h"

/* A Python function that is written in C. `keywords` may be NULL. Returns a new reference. */
typedef py_object *py_function(py_object *self, py_object *arguments, py_object *keywords);

/* PyMethodDef, always with the flags PY_ANY_ARGUMENTS. */
typedef struct py_method {
    const char *name;
    py_function *function;
    int flags;
    const char *documentation;
} py_method;

enum {
    PY_ANY_ARGUMENTS = 3, /* METH_VARARGS | METH_KEYWORDS */
    PY_FILE_INPUT = 257,
};

typedef struct py_shim_api {
    int (*PyArg_ParseTuple)(py_object *, const char *, ...);
    py_object *(*Py_BuildValue)(const char *, ...);
    py_object *(*PyObject_Call)(py_object *, py_object *, py_object *);
    py_object *(*PyObject_CallFunctionObjArgs)(py_object *, ...);
    py_object *(*PyCFunction_NewEx)(const py_method *, py_object *, py_object *);
    py_object *(*PyModule_New)(const char *);
    py_object *(*Py_CompileString)(const char *, const char *, int);
    py_object *(*PyEval_EvalCode)(py_object *, py_object *, py_object *);
    py_object *(*PyEval_GetBuiltins)(void);
    int (*PyDict_SetItemString)(py_object *, const char *, py_object *);
    ssize_t (*PyTuple_Size)(py_object *);
    unsigned long long (*PyLong_AsUnsignedLongLongMask)(py_object *);
    py_object *(*PyWeakref_NewRef)(py_object *, py_object *);
    unsigned long (*PyType_GetFlags)(py_object *);
    void *(*PyType_GetSlot)(py_object *, int);
    void (*PyErr_NormalizeException)(py_object **, py_object **, py_object **);
    int (*PyErr_GivenExceptionMatches)(py_object *, py_object *);
    int (*Py_AddPendingCall)(int (*)(void *), void *);
    int (*PyThreadState_SetAsyncExc)(unsigned long, py_object *);
    py_object *const *PyExc_Exception;
    py_object *none;
} py_shim_api;

/* Filled in once py_load_all has returned true. */
extern py_shim_api pyx;

/* Call it once py_load has returned PY_READY. */
bool py_load_all(void);

static inline py_object *py_none(void)
{
    py.Py_IncRef(pyx.none);
    return pyx.none;
}

/* Makes a Python function of `method`, whose `self` is `state`. Takes that reference over. */
py_object *py_closure(const py_method *method, py_object *state);

#endif
