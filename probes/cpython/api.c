#include "probes/cpython/api.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "probes/loader/modules.h"

py_api py;

/* The interpreter is in the program itself, or in a library that need not be global. */
static void *open_interpreter(void)
{
    Dl_info holder;
    void *program = dlopen(NULL, RTLD_LAZY);
    if (dlsym(program, "Py_IsInitialized") != NULL)
        return program;
    void *symbol = gb_find_symbol("Py_IsInitialized");
    if (symbol == NULL || dladdr(symbol, &holder) == 0)
        return NULL;
    return dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void *py_symbol(const char *name)
{
    static void *_Atomic interpreter;
    if (interpreter == NULL)
        interpreter = open_interpreter();
    return dlsym(interpreter, name);
}

#define LOAD(name) ((py.name = dlsym(interpreter, #name)) != NULL)

static bool load_functions(void *interpreter)
{
    if (!LOAD(Py_IsFinalizing)) /* private until 3.13 */
        py.Py_IsFinalizing = dlsym(interpreter, "_Py_IsFinalizing");
    (void)(LOAD(PyFrame_GetCode) && LOAD(PyFrame_GetBack) && LOAD(PyFrame_GetLasti));
    py.is_free_threaded =
        LOAD(Py_GetVersion) && strstr(py.Py_GetVersion(), "free-threading") != NULL;
    return py.Py_IsFinalizing != NULL && py.Py_GetVersion != NULL && LOAD(Py_IsInitialized) &&
           LOAD(PyGILState_GetThisThreadState) && LOAD(PyGILState_Ensure) &&
           LOAD(PyGILState_Release) && LOAD(PyErr_Fetch) && LOAD(PyErr_Restore) &&
           LOAD(PyErr_Clear) && LOAD(Py_IncRef) && LOAD(Py_DecRef) && LOAD(PyEval_GetFrame) &&
           LOAD(PyFrame_GetLineNumber) && LOAD(PyObject_GetAttrString) && LOAD(PySys_GetObject) &&
           LOAD(PyDict_GetItemString) && LOAD(PyModule_GetDict) && LOAD(PyTuple_GetItem) &&
           LOAD(PyList_GetItem) && LOAD(PyList_Size) && LOAD(PyUnicode_AsUTF8) &&
           LOAD(PyUnicode_EncodeFSDefault) && LOAD(PyBytes_AsString);
}

/* Threads that race here store the same values. */
py_support py_load(void)
{
    static _Atomic py_support support;
    if (support == PY_UNKNOWN) {
        void *interpreter = open_interpreter();
        support = interpreter == NULL           ? PY_ABSENT
                  : load_functions(interpreter) ? PY_READY
                                                : PY_TOO_OLD;
        dlerror();
    }
    return support;
}

void *py_thread_state(void)
{
    bool is_running = py_load() == PY_READY && py.Py_IsInitialized() && !py.Py_IsFinalizing();
    return is_running ? py.PyGILState_GetThisThreadState() : NULL;
}

/* Reading the attributes would call the job's audit hooks, so that is only for old versions. */
py_object *py_frame_code(py_object *frame)
{
    return py.PyFrame_GetCode != NULL ? py.PyFrame_GetCode(frame)
                                      : py.PyObject_GetAttrString(frame, "f_code");
}

py_object *py_frame_back(py_object *frame)
{
    if (py.PyFrame_GetBack != NULL)
        return py.PyFrame_GetBack(frame);
    py_object *back = py.PyObject_GetAttrString(frame, "f_back");
    /* Anything that is not a frame is None. */
    if (back == NULL || py_type_of(back) == py_type_of(frame))
        return back;
    py.Py_DecRef(back);
    return NULL;
}
