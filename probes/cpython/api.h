/* The part of CPython's API that we use, found at run time: one binary serves every version.
 *
 * Nothing here runs bytecode. If it did, a pending signal's handler could raise in our call, and
 * the job would lose its KeyboardInterrupt. */
#ifndef GB_CPYTHON_API_H
#define GB_CPYTHON_API_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct py_object py_object;
typedef struct py_method py_method;
typedef int py_trace_function(py_object *self, py_object *frame, int event, py_object *argument);

typedef struct py_api {
#define REQUIRED(name, type) __typeof__(type) *name;
#define OPTIONAL(name, former_name, type) REQUIRED(name, type)
#include "probes/cpython/symbols.def"
#undef REQUIRED
#undef OPTIONAL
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
