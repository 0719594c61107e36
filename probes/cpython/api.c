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

static void *find_either(void *interpreter, const char *name, const char *former_name)
{
    void *symbol = dlsym(interpreter, name);
    return symbol != NULL ? symbol : dlsym(interpreter, former_name);
}

static bool load_symbols(void *interpreter)
{
    int missing = 0;
#define REQUIRED(name, type) missing += (py.name = dlsym(interpreter, #name)) == NULL;
#define OPTIONAL(name, former_name, type) py.name = find_either(interpreter, #name, #former_name);
#include "probes/cpython/symbols.def"
    if (missing > 0 || py.Py_IsFinalizing == NULL)
        return false;
    py.is_free_threaded = strstr(py.Py_GetVersion(), "free-threading") != NULL;
    return true;
}

/* Threads that race here store the same values. */
py_support py_load(void)
{
    static _Atomic py_support support;
    if (support == PY_UNKNOWN) {
        void *interpreter = open_interpreter();
        support = interpreter == NULL         ? PY_ABSENT
                  : load_symbols(interpreter) ? PY_READY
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
