#include "probes/holders/walk.h"

#include "probes/cpython/objects.h"

/* How many referents are read at each end of a container. An object's attributes are all wanted,
 * and may come as a dict. */
enum {
    SEQUENCE_ENDS = 16,
    OTHER_ENDS = 128,
    WIDE_ENDS = 2048,
    READS_PER_COST = 4,
};

static bool is_new(walk *tree, py_object *object)
{
    return index_get(&tree->seen, (uintptr_t)object) == NULL &&
           index_put(&tree->seen, (uintptr_t)object, object);
}

static walk_entry *add_entry(walk *tree, py_object *object)
{
    uint32_t root = tree->current != 0 ? tree->entries.items[tree->current].root
                                       : (uint32_t)tree->roots.count - 1;
    tree->cost++;
    return vector_add(tree->entries, {.object = object, .parent = tree->current, .root = root});
}

static void add_tensor(walk *tree, py_object *object, const tensor_facts *facts)
{
    walk_entry *entries = tree->entries.items;
    entries[tree->current].has_parameter |= facts->is_parameter;
    tree->cost++;
    if (facts->number == 0 || vector_add(tree->tensors, *facts) == NULL)
        return;
    for (uint32_t at = tree->current; at != 0 && !entries[at].has_tensors; at = entries[at].parent)
        entries[at].has_tensors = true;
    walk_entry *added = add_entry(tree, object);
    if (added != NULL)
        added->tensor = (uint32_t)tree->tensors.count;
}

/* A function and a finished frame refer to their module's globals, which have their own name. */
static bool is_globals_of_current(const walk *tree, py_object *object)
{
    py_object *current = tree->entries.items[tree->current].object;
    return py_has_flag(object, PY_DICT) &&
           (py_is(current, "function") || py_is(current, "frame")) &&
           (py.PyDict_GetItemString(object, "__builtins__") != NULL ||
            py.PyDict_GetItemString(object, "__spec__") != NULL);
}

static bool may_lead_anywhere(const walk *tree, py_object *object)
{
    if (!py_has_flag(object, PY_HAS_GC))
        return py_is(object, "numpy.ndarray");
    if (py_has_flag(object, PY_HEAP_TYPE) || py_is_class(object))
        return true;
    ssize_t length = py_length(object);
    return length < 0 ? !tree->skips_code || py_is(object, "module") : length > 0;
}

static int visit(py_object *referent, void *context)
{
    walk *tree = context;
    tensor_facts facts = {0};
    if (py_has_flag(referent, PY_HEAP_TYPE) && tree->read(referent, &facts))
        add_tensor(tree, referent, &facts);
    else if (!may_lead_anywhere(tree, referent) || is_globals_of_current(tree, referent) ||
             !is_new(tree, referent))
        return 0;
    else if (py_is_class(referent) || py_is_kind_of(referent, "module"))
        vector_add(tree->namespaces, referent);
    else
        add_entry(tree, referent);
    return 0;
}

static void expand(walk *tree, size_t index, size_t ends)
{
    tree->current = (uint32_t)index;
    py_object *object = tree->entries.items[index].object;
    size_t referents = py_visit_ends(object, ends, visit, tree);
    tree->entries.items[index].is_sampled = referents > 2 * ends;
    tree->cost +=
        (py_is(object, "list") && referents > 2 * ends ? 2 * ends : referents) / READS_PER_COST;
}

static size_t ends_to_read(const walk *tree, const walk_entry *entry)
{
    const walk_entry *parent = &tree->entries.items[entry->parent];
    int slot = tree->roots.items[entry->root].slot;
    if ((slot == ROOT_GLOBALS && entry->parent == 0) ||
        (slot == ROOT_MODULE_OR_CLASS && parent->parent == 0))
        return WIDE_ENDS;
    bool is_sequence = !py_has_flag(entry->object, PY_DICT) && py_length(entry->object) >= 0;
    return is_sequence ? SEQUENCE_ENDS : OTHER_ENDS;
}

void walk_add_root(walk *tree, py_object *object, walk_root root)
{
    if ((tree->entries.count == 0 && vector_add(tree->entries, {0}) == NULL) ||
        vector_add(tree->roots, root) == NULL)
        return;
    tree->current = 0;
    if (root.slot == ROOT_MODULE_OR_CLASS)
        add_entry(tree, object);
    else
        visit(object, tree);
}

void walk_run(walk *tree, size_t budget)
{
    size_t limit = tree->cost + budget, next = tree->expanded > 0 ? tree->expanded : 1;
    for (; next < tree->entries.count && tree->cost < limit; next++)
        if (tree->entries.items[next].tensor == 0)
            expand(tree, next, ends_to_read(tree, &tree->entries.items[next]));
    tree->expanded = tree->entries.count;
}

/* Tensors are not noted as seen, so those that the sample found are dropped before it is redone. */
static void drop_sampled_tensors(walk *tree, bool all)
{
    vector_each(entry, tree->entries)
    {
        const walk_entry *parent = &tree->entries.items[entry->parent];
        if (entry->tensor != 0 && parent->is_sampled && (all || parent->has_tensors))
            *entry = (walk_entry){.object = py._Py_NoneStruct};
    }
}

void walk_widen(walk *tree, bool all, size_t budget)
{
    size_t limit = tree->cost + budget, count = tree->entries.count;
    drop_sampled_tensors(tree, all);
    for (size_t i = 1; i < count; i++) {
        const walk_entry *entry = &tree->entries.items[i];
        if (entry->is_sampled && (entry->has_tensors || (all && tree->cost < limit)))
            expand(tree, i, tree->cost < limit ? WIDE_ENDS : SEQUENCE_ENDS);
    }
    walk_run(tree, budget);
}

bool walk_has_missed_tensors(const walk *tree)
{
    vector_each(entry, tree->entries) if (entry->is_sampled && entry->has_tensors) return true;
    return false;
}

void walk_free(walk *tree)
{
    free(tree->entries.items);
    free(tree->tensors.items);
    free(tree->roots.items);
    free(tree->namespaces.items);
    free(tree->seen.slots);
}
