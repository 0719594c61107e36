/* The part of CPython's API that we use, found at run time: one binary serves every version.
 *
 * Nothing here runs bytecode. If it did, a pending signal's handler could raise in our call, and
 * the job would lose its KeyboardInterrupt. */
#ifndef GB_STACKS_PYTHON_API_H
#define GB_STACKS_PYTHON_API_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct py_object py_object;

typedef struct py_api {
    int (*Py_IsInitialized)(void);
    int (*Py_IsFinalizing)(void);
    const char *(*Py_GetVersion)(void);
    void *(*PyGILState_GetThisThreadState)(void);
    int (*PyGILState_Ensure)(void);

    /* These need the GIL. */
    void (*PyGILState_Release)(int);
    void (*PyErr_Fetch)(py_object **, py_object **, py_object **);
    void (*PyErr_Restore)(py_object *, py_object *, py_object *);
    void (*PyErr_Clear)(void);
    void (*Py_IncRef)(py_object *);
    void (*Py_DecRef)(py_object *);
    py_object *(*PyEval_GetFrame)(void);
    int (*PyFrame_GetLineNumber)(py_object *);
    py_object *(*PyObject_GetAttrString)(py_object *, const char *);
    py_object *(*PySys_GetObject)(const char *);
    py_object *(*PyDict_GetItemString)(py_object *, const char *);
    py_object *(*PyModule_GetDict)(py_object *);
    py_object *(*PyTuple_GetItem)(py_object *, ssize_t);
    py_object *(*PyList_GetItem)(py_object *, ssize_t);
    ssize_t (*PyList_Size)(py_object *);
    const char *(*PyUnicode_AsUTF8)(py_object *);
    py_object *(*PyUnicode_EncodeFSDefault)(py_object *);
    const char *(*PyBytes_AsString)(py_object *);

    /* These are NULL before 3.9, 3.9 and 3.11. */
    py_object *(*PyFrame_GetCode)(py_object *);
    py_object *(*PyFrame_GetBack)(py_object *);
    int (*PyFrame_GetLasti)(py_object *);

    bool is_free_threaded;
} py_api;

/* Filled in once py_load has returned PY_READY. */
extern py_api py;

typedef enum py_support {
    PY_UNKNOWN,
    PY_ABSENT,
    PY_TOO_OLD,
    PY_READY,
} py_support;

/* Looks for an interpreter in this process, on the first call. */
py_support py_load(void);

/* The calling thread's PyThreadState, or NULL unless it is a thread of a running interpreter. */
void *py_thread_state(void);

/* Any other of the interpreter's symbols, or NULL. Call it once py_load has returned PY_READY. */
void *py_symbol(const char *name);

/* The words of the header that every object starts with, the last of which is its type. */
static inline size_t py_header_words(void)
{
    return py.is_free_threaded ? 4 : 2;
}

static inline py_object *py_type_of(const py_object *object)
{
    return ((py_object *const *)object)[py_header_words() - 1];
}

/* These need the GIL, and return a new reference. The outermost frame has NULL behind it. */
py_object *py_frame_code(py_object *frame);
py_object *py_frame_back(py_object *frame);

#endif
