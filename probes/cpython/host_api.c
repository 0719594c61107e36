#include "probes/cpython/host_api.h"

#include <dlfcn.h>
#include <stddef.h>

py_shim_api pyx;

#define LOAD(name) ((pyx.name = py_symbol(#name)) != NULL)

bool py_load_all(void)
{
    pyx.none = py_symbol("_Py_NoneStruct");
    bool is_whole =
        pyx.none != NULL && LOAD(PyArg_ParseTuple) && LOAD(Py_BuildValue) && LOAD(PyObject_Call) &&
        LOAD(PyObject_CallFunctionObjArgs) && LOAD(PyCFunction_NewEx) && LOAD(PyModule_New) &&
        LOAD(Py_CompileString) && LOAD(PyEval_EvalCode) && LOAD(PyEval_GetBuiltins) &&
        LOAD(PyDict_SetItemString) && LOAD(PyTuple_Size) && LOAD(PyLong_AsUnsignedLongLongMask) &&
        LOAD(PyWeakref_NewRef) && LOAD(PyType_GetFlags) && LOAD(PyType_GetSlot) &&
        LOAD(PyErr_NormalizeException) && LOAD(PyErr_GivenExceptionMatches) &&
        LOAD(Py_AddPendingCall) && LOAD(PyThreadState_SetAsyncExc) && LOAD(PyExc_Exception);
    dlerror();
    return is_whole;
}

py_object *py_closure(const py_method *method, py_object *state)
{
    py_object *closure = state != NULL ? pyx.PyCFunction_NewEx(method, state, NULL) : NULL;
    py.Py_DecRef(state);
    return closure;
}
