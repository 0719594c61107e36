#include "probes/holders/items.h"

#include "probes/spool/hash.h"

enum {
    ITEM_BUDGET = 1000,
    MOST_COUNTED = 4096,
    ITEMS_AT_EACH_END = 2, /* a dict's referents may be a value and its key */
};

static py_object *item_at_next_slot(py_object *container, const store_request *request)
{
    ssize_t length = py_has_flag(container, PY_LIST) ? py_length(container) : 0;
    return length > 0 ? py.PyList_GetItem(container, (ssize_t)request->next_slot % length) : NULL;
}

static int count_referent(py_object *referent, void *count)
{
    (void)referent;
    return ++*(ssize_t *)count == MOST_COUNTED;
}

uint64_t container_state(py_object *container, const store_request *request)
{
    tensor_facts facts = {0};
    if (container == NULL || request->read(container, &facts))
        return gb_hash_pair((uintptr_t)container, facts.number);
    ssize_t length = py_length(container);
    if (length < 0)
        py_visit_referents(container, count_referent, &length);
    return gb_hash(gb_hash_pair((uintptr_t)container, (uint64_t)length),
                   (uintptr_t)item_at_next_slot(container, request));
}

/* The newest tensor that has been found, and the item that it is in. */
typedef struct newest {
    const store_request *request;
    py_object *item;
    py_object *tensor;
    tensor_facts facts;
} newest;

static int consider(py_object *item, void *context)
{
    newest *best = context;
    const store_request *request = best->request;
    walk tree = {.read = request->read};
    walk_add_root(&tree, item, (walk_root){.slot = ROOT_NAMELESS});
    walk_run(&tree, ITEM_BUDGET);
    for (size_t i = 1; i < tree.entries.count; i++) {
        const tensor_facts *facts = walk_tensor(&tree, i);
        if (facts != NULL && facts->number > best->facts.number &&
            facts->has_graph == request->has_graphs &&
            (request->site == 0 || facts->site == request->site))
            *best = (newest){request, item, tree.entries.items[i].object, *facts};
    }
    walk_free(&tree);
    return 0;
}

static char form_of(py_object *element, const store_request *request)
{
    store_request any_site = {.read = request->read, .has_graphs = request->has_graphs};
    newest inside = {.request = &any_site};
    consider(element, &inside);
    if (inside.tensor == NULL)
        return GB_FORM_OTHER;
    return (char)(inside.tensor == element ? inside.facts.form : GB_FORM_OBJECT);
}

static void write_form(py_object *item, const store_request *request, char *form)
{
    ssize_t length = py_has_flag(item, PY_LIST | PY_TUPLE | PY_DICT) ? py_length(item) : 0, at = 0;
    if (length == 0 || length > GB_LONGEST_FORM - 2) {
        *form = form_of(item, request);
        return;
    }
    *form++ = GB_FORM_COLLECTION;
    for (ssize_t i = 0; i < length; i++) {
        py_object *key, *element = NULL;
        if (py_has_flag(item, PY_DICT))
            py.PyDict_Next(item, &at, &key, &element);
        else
            element =
                (py_has_flag(item, PY_LIST) ? py.PyList_GetItem : py.PyTuple_GetItem)(item, i);
        *form++ = (char)(element != NULL ? form_of(element, request) : GB_FORM_OTHER);
    }
}

bool find_new_item(py_object *container, store_request *request, new_item *item)
{
    newest best = {.request = request};
    py_object *in_slot = item_at_next_slot(container, request);
    *item = (new_item){.form = ""};
    if (request->is_hook_table)
        return true;
    if (request->site != 0 || py_length(container) < 0)
        consider(container, &best);
    else
        py_visit_ends(container, ITEMS_AT_EACH_END, consider, &best);
    if (in_slot != NULL)
        consider(in_slot, &best);
    if (best.item == NULL || best.tensor == NULL || best.facts.number <= request->newest)
        return false;
    request->newest = best.facts.number;
    request->next_slot += best.item == in_slot;
    write_form(best.item, request, item->form);
    item->is_backpropagated = best.facts.is_backpropagated;
    item->is_only_reference = py_reference_count(best.tensor) == 1 && !best.facts.is_used;
    return true;
}
