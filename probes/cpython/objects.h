/* Reads Python's objects without running any bytecode, for the reason that api.h gives.
 *
 * Every function needs an open scope, which holds the GIL and owns every object and text that is
 * returned in it. Every function takes NULL for an object, and answers with NULL or 0 for what is
 * not there, so that a chain of reads needs one check, at its end. */
#ifndef GB_CPYTHON_OBJECTS_H
#define GB_CPYTHON_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

#include "probes/cpython/api.h"

typedef struct py_scope {
    bool is_open;
    int gil;
    py_object *error[3]; /* the program's own, set aside */
    py_object **kept;
    size_t count, capacity;
    struct py_scope *outer;
} py_scope;

/* Returns false if this thread is not one of a running interpreter. Hold no lock. */
bool py_scope_open(py_scope *scope);
void py_scope_close(py_scope *scope);

/* Declares a scope that, once opened, closes when the enclosing block ends. */
#define PY_SCOPE(name) __attribute__((cleanup(py_scope_close))) py_scope name = {0}

/* Hands a new reference to the scope. */
py_object *py_keep(py_object *object);

/* Follows a path such as "_shape._dims". __getattr__ is never asked. Name no Python property. */
py_object *py_get(py_object *object, const char *path);

/* Only if the program has imported it. */
py_object *py_module(const char *name);

/* Of a built-in mapping. Keys and values come as lists. */
py_object *py_item(py_object *mapping, const char *key);
py_object *py_keys(py_object *mapping);
py_object *py_values(py_object *mapping);
size_t py_dict_size(py_object *dict);

/* Of a list or a tuple. */
size_t py_count(py_object *sequence);
py_object *py_at(py_object *sequence, size_t index);

const char *py_type_name(py_object *object);
bool py_is(py_object *object, const char *type_name);

/* Of a str or a bytes object. */
const char *py_text(py_object *object);

/* Of an int, float, bool, str, bytes or None. Of a long str or bytes, it is that of its end. */
const char *py_repr(py_object *object);
int64_t py_integer(py_object *object);

/* Returns a new reference, which is the caller's and not the scope's. */
py_object *py_new_weakref(py_object *object);
py_object *py_referent(py_object *weakref);

/* Of a function written in Python: its code, and the value of a variable that it closes over. */
py_object *py_code(py_object *function);
py_object *py_closed_over(py_object *function, const char *name);

py_object *py_top_frame(void);
py_object *py_outer_frame(py_object *frame);

/* These two return "" for what is not there. */
const char *py_frame_file(py_object *frame);
const char *py_frame_function(py_object *frame);

/* How many of the calling thread's frames are importlib's. */
size_t py_count_import_frames(void);

/* Before 3.13, the frame then keeps its variables' present values alive until it returns. */
py_object *py_local(py_object *frame, const char *name);

#endif
