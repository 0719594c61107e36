#include "probes/cpython/garbage.h"

#include <stdlib.h>

#include "probes/cpython/objects.h"
#include "probes/spool/hash.h"

enum {
    TRAVERSE_WORD = 23 /* the place of tp_traverse in a type, in every build with a GIL */
};

typedef int visitor(py_object *referent, void *context);
typedef int traverser(py_object *object, visitor *visit, void *context);

typedef struct entry {
    py_object *object;
    uint32_t outside; /* the references to it that no tracked object accounts for */
    bool is_reached;
} entry;

/* Every object that the collector tracks. Nothing may allocate in Python while it is in use. */
typedef struct heap {
    entry *entries;
    size_t capacity;
    py_object **frontier;
    size_t frontier_count;
} heap;

/* Returns the object's entry, or the empty one where it would go. */
static entry *find(const heap *all, const py_object *object)
{
    size_t index = gb_hash(0, (uintptr_t)object) & (all->capacity - 1);
    while (all->entries[index].object != NULL && all->entries[index].object != object)
        index = (index + 1) & (all->capacity - 1);
    return &all->entries[index];
}

static void visit_referents(py_object *object, visitor *visit, heap *all)
{
    traverser *traverse = ((traverser **)py_type_of(object))[TRAVERSE_WORD];
    if (traverse != NULL)
        traverse(object, visit, all);
}

static int account_for(py_object *referent, void *all)
{
    entry *known = find(all, referent);
    known->outside -= known->object != NULL;
    return 0;
}

static int reach(py_object *referent, void *context)
{
    heap *all = context;
    entry *known = find(all, referent);
    if (known->object != NULL && !known->is_reached) {
        known->is_reached = true;
        all->frontier[all->frontier_count++] = referent;
    }
    return 0;
}

static void mark_reachable(heap *all, py_object *list, ssize_t count)
{
    for (ssize_t i = 0; i < count; i++) {
        py_object *object = py.PyList_GetItem(list, i);
        /* An object starts with its count of references, one of which is the list's. */
        *find(all, object) = (entry){object, *(const uint32_t *)object - 1, false};
    }
    for (ssize_t i = 0; i < count; i++)
        visit_referents(py.PyList_GetItem(list, i), account_for, all);
    for (size_t i = 0; i < all->capacity; i++)
        if (all->entries[i].outside > 0)
            reach(all->entries[i].object, all);
    while (all->frontier_count > 0)
        visit_referents(all->frontier[--all->frontier_count], reach, all);
}

/* NULL unless the program has imported gc, as the frameworks do: importing it runs bytecode. */
static py_object *tracked_objects(void)
{
    py_object *(*call)(py_object *, py_object *) = py_symbol("PyObject_CallObject");
    py_object *get_objects = py_get(py_module("gc"), "get_objects");
    if (py.is_free_threaded || !py_is(get_objects, "builtin_function_or_method"))
        return NULL;
    return py_keep(call(get_objects, NULL));
}

/* Returns false if it cannot be done. Either way, call forget_heap afterwards. */
static bool reckon_heap(heap *all)
{
    py_object *list = tracked_objects();
    size_t tracked = list != NULL ? py_count(list) : 0;
    if (tracked == 0)
        return false;
    all->capacity = 1;
    while (2 * all->capacity < 3 * tracked)
        all->capacity *= 2;
    all->entries = calloc(all->capacity, sizeof *all->entries);
    all->frontier = calloc(tracked, sizeof(py_object *));
    if (all->entries == NULL || all->frontier == NULL)
        return false;
    mark_reachable(all, list, (ssize_t)tracked);
    return true;
}

static void forget_heap(heap *all)
{
    free(all->entries);
    free(all->frontier);
}

size_t gb_python_count_reachable(py_object *const *weakrefs, size_t count)
{
    PY_SCOPE(scope);
    heap all = {0};
    size_t reachable = 0;
    if (py_scope_open(&scope) && reckon_heap(&all))
        for (size_t i = 0; i < count; i++) {
            py_object *referent = py_referent(weakrefs[i]);
            const entry *known = find(&all, referent);
            reachable += referent != NULL && (known->object == NULL || known->is_reached);
        }
    forget_heap(&all);
    return reachable;
}

void gb_python_visit_garbage(void (*visit)(const py_object *garbage, void *context), void *context)
{
    PY_SCOPE(scope);
    heap all = {0};
    if (py_scope_open(&scope) && reckon_heap(&all))
        for (const entry *one = all.entries; one < all.entries + all.capacity; one++)
            if (one->object != NULL && !one->is_reached)
                visit(one->object, context);
    forget_heap(&all);
}
