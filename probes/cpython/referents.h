/* Follows the references between Python objects, as the cycle collector does. No reference count
 * changes, so a forked process goes on sharing the pages. All of it needs the GIL. */
#ifndef GB_CPYTHON_REFERENTS_H
#define GB_CPYTHON_REFERENTS_H

#include <stddef.h>

#include "probes/cpython/api.h"

/* Returns 0 to go on. */
typedef int py_visitor(py_object *referent, void *context);

/* Bits of tp_flags. */
typedef enum py_type_flag {
    PY_HEAP_TYPE = 1 << 9,
    PY_HAS_GC = 1 << 14,
    PY_LIST = 1 << 25,
    PY_TUPLE = 1 << 26,
    PY_DICT = 1 << 29,
    PY_EXCEPTION = 1 << 30,
} py_type_flag;

/* The words of a type object, in a build with a GIL. */
enum {
    PY_TYPE_NAME = 3,
    PY_TYPE_SIZE = 4,
    PY_TYPE_FLAGS = 21,
    PY_TYPE_TRAVERSE = 23,
    PY_TYPE_MEMBERS = 30,
    PY_TYPE_BASE = 32,
};

static inline void *py_word(const py_object *object, size_t index)
{
    return ((void *const *)object)[index];
}

static inline bool py_has_flag(const py_object *object, py_type_flag flag)
{
    return ((uintptr_t)py_word(py_type_of(object), PY_TYPE_FLAGS) & flag) != 0;
}

static inline bool py_is_class(const py_object *object)
{
    return ((uintptr_t)py_word(py_type_of(object), PY_TYPE_FLAGS) >> 31 & 1) != 0;
}

static inline uint32_t py_reference_count(const py_object *object)
{
    return *(const uint32_t *)object;
}

/* Whether its type, or a base of that, has this tp_name. */
bool py_is_kind_of(const py_object *object, const char *type_name);

/* The length of a list, tuple, dict, set or deque, or -1. A subclass's __len__ is not asked. */
ssize_t py_length(py_object *object);

void py_visit_referents(py_object *object, py_visitor *visit, void *context);

/* Visits the first and the last `count` referents, the elements and the base of a NumPy array among
 * them. Returns how many there are, which for a huge dict, set or deque is only how many it read.
 */
size_t py_visit_ends(py_object *object, size_t count, py_visitor *visit, void *context);

#endif
