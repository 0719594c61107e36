#include "probes/cpython/referents.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_READ = 200 * 1000,
    NUMPY_CONTIGUOUS = 3,
    NUMPY_TYPE_CHARACTER = 25, /* the offset of dtype.char */
};

/* PyArrayObject, the same in NumPy 1 and 2. */
typedef struct numpy_array {
    void *header[2];
    py_object **data;
    int rank;
    const ssize_t *shape;
    const ssize_t *strides;
    py_object *base;
    const char *dtype;
    int flags;
} numpy_array;

bool py_is_kind_of(const py_object *object, const char *type_name)
{
    const py_object *type = py_type_of(object);
    while (type != NULL && strcmp(py_word(type, PY_TYPE_NAME), type_name) != 0)
        type = py_word(type, PY_TYPE_BASE);
    return type != NULL;
}

/* A dict's length is where a list's is, and a set's is a word later. */
ssize_t py_length(py_object *object)
{
    if (py_has_flag(object, PY_LIST | PY_TUPLE | PY_DICT) ||
        py_is_kind_of(object, "collections.deque"))
        return (ssize_t)py_word(object, 2);
    return py_is_kind_of(object, "set") ? (ssize_t)py_word(object, 3) : -1;
}

/* Traversing a static class aborts. */
void py_visit_referents(py_object *object, py_visitor *visit, void *context)
{
    int (*traverse)(py_object *, py_visitor *, void *) =
        py_word(py_type_of(object), PY_TYPE_TRAVERSE);
    bool is_static =
        py_is_class(object) && ((uintptr_t)py_word(object, PY_TYPE_FLAGS) & PY_HEAP_TYPE) == 0;
    if (traverse != NULL && py_has_flag(object, PY_HAS_GC) && !is_static)
        traverse(object, visit, context);
}

static size_t visit_array_ends(py_object **items, size_t length, size_t count, py_visitor *visit,
                               void *context)
{
    for (size_t i = 0; i < length; i = i + 1 == count ? MAX(count, length - count) : i + 1)
        if (items[i] != NULL)
            visit(items[i], context);
    return length;
}

static size_t visit_numpy(const numpy_array *array, size_t count, py_visitor *visit, void *context)
{
    size_t length = array->dtype[NUMPY_TYPE_CHARACTER] == 'O' && array->flags & NUMPY_CONTIGUOUS;
    for (int axis = 0; axis < array->rank; axis++)
        length *= (size_t)array->shape[axis];
    if (array->base != NULL)
        visit(array->base, context);
    return visit_array_ends(array->data, length, count, visit, context);
}

typedef struct sampler {
    py_visitor *visit;
    void *context;
    size_t count;
    size_t read;
    py_object **last; /* a ring of `count` */
} sampler;

static int sample(py_object *referent, void *context)
{
    sampler *ends = context;
    if (ends->read < ends->count)
        ends->visit(referent, ends->context);
    else if (ends->last != NULL || (ends->last = calloc(ends->count, sizeof(py_object *))) != NULL)
        ends->last[ends->read % ends->count] = referent;
    return ++ends->read == MOST_READ;
}

size_t py_visit_ends(py_object *object, size_t count, py_visitor *visit, void *context)
{
    if (strcmp(py_word(py_type_of(object), PY_TYPE_NAME), "list") == 0)
        return visit_array_ends(py_word(object, 3), (size_t)py_length(object), count, visit,
                                context);
    if (!py_has_flag(object, PY_HAS_GC) && py_is_kind_of(object, "numpy.ndarray"))
        return visit_numpy((const numpy_array *)object, count, visit, context);
    sampler ends = {visit, context, count, 0, NULL};
    py_visit_referents(object, sample, &ends);
    if (ends.last != NULL)
        visit_array_ends(ends.last, count, count, visit, context);
    free(ends.last);
    return ends.read;
}
