#include "probes/holders/piles.h"

#include "probes/cpython/objects.h"
#include "probes/holders/edges.h"
#include "probes/spool/hash.h"

enum {
    /* Of an object or a tuple, which may well have a first, a best and a last result. */
    MANY_REPEATS = 8,
};

typedef struct pile_search {
    const walk *tree;
    contents *all;
    word_index kinds; /* of item, in each container */
} pile_search;

static uint64_t number_of(const pile_search *search, uint32_t entry)
{
    return walk_tensor(search->tree, entry)->number;
}

static uint64_t span_of(const pile_search *search, const contents *own)
{
    return number_of(search, own->last) - number_of(search, own->first) + 1;
}

static bool is_first(pile_search *search, uint64_t key)
{
    return index_get(&search->kinds, key | 1) == NULL && index_put(&search->kinds, key | 1, search);
}

/* Returns the entry of the same type that refers to this one, perhaps through its __dict__, or 0.
 */
static uint32_t link_before(const walk *tree, uint32_t index)
{
    const walk_entry *entries = tree->entries.items, *own = &entries[index];
    if (own->tensor != 0 || own->parent == 0 || !own->has_tensors ||
        py_has_flag(own->object, PY_LIST | PY_DICT))
        return 0;
    uint32_t before = own->parent;
    if (py_has_flag(entries[before].object, PY_DICT) && is_namespace(tree, before))
        before = entries[before].parent;
    bool is_alike = before != 0 && py_type_of(entries[before].object) == py_type_of(own->object) &&
                    py_length(entries[before].object) == py_length(own->object);
    return is_alike ? before : 0;
}

static void find_containers(pile_search *search)
{
    for (uint32_t i = 1; i < search->tree->entries.count; i++) {
        uint32_t before = link_before(search->tree, i), first = before;
        if (before != 0 && link_before(search->tree, before) != 0)
            first = search->all[before].container;
        search->all[i].container = first != 0 ? first : search->tree->entries.items[i].parent;
        search->all[first].links++;
    }
}

static bool is_pile(const pile_search *search, uint32_t index)
{
    const walk_entry *entry = &search->tree->entries.items[index];
    const contents *own = &search->all[index];
    bool knows_steps = walk_tensor(search->tree, own->first)->step != 0;
    uint32_t repeats = knows_steps ? own->steps : own->repeats;
    if (repeats == 0 || (entry->has_parameter && !knows_steps))
        return false;
    bool is_collection = py_length(entry->object) >= 0 && !py_has_flag(entry->object, PY_TUPLE) &&
                         !is_namespace(search->tree, index);
    if (!is_collection && repeats < (own->links > 0 ? 1 : MANY_REPEATS))
        return false;
    /* Neighbours may share a tensor, as transitions share a state. */
    bool are_in_turn = knows_steps || 2 * own->spans <= 5 * span_of(search, own);
    return !own->has_pile || (repeats > 1 && are_in_turn);
}

static void add_to_container(pile_search *search, uint32_t index)
{
    const contents *item = &search->all[index];
    contents *outer = &search->all[item->container];
    const tensor_facts *first = walk_tensor(search->tree, item->first);
    uintptr_t type = (uintptr_t)py_type_of(search->tree->entries.items[index].object);
    uint64_t kind = gb_hash(gb_hash_pair(item->container, type), first->site);
    bool is_repeat = !is_first(search, kind);
    outer->repeats += is_repeat;
    outer->steps += is_first(search, gb_hash(kind, first->step)) && is_repeat;
    if (outer->tensors == 0 || first->number < number_of(search, outer->first))
        outer->first = item->first;
    if (outer->tensors == 0 || number_of(search, item->last) > number_of(search, outer->last)) {
        outer->last = item->last;
        outer->newest_item = index;
    }
    outer->tensors += item->tensors;
    outer->spans += span_of(search, item);
    outer->has_pile |= item->is_pile || item->has_pile;
    outer->is_sampled |= item->is_sampled;
}

contents *find_piles(const walk *tree)
{
    pile_search search = {tree, calloc(tree->entries.count + 1, sizeof(contents)), {0}};
    if (search.all == NULL)
        return NULL;
    find_containers(&search);
    for (uint32_t i = (uint32_t)tree->entries.count; i-- > 1;) {
        const walk_entry *entry = &tree->entries.items[i];
        contents *own = &search.all[i];
        if (entry->tensor != 0)
            *own = (contents){1, i, i, .container = own->container};
        if (own->tensors == 0)
            continue;
        own->is_sampled |= entry->is_sampled;
        own->is_pile = is_pile(&search, i);
        bool is_optimizer_state = entry->has_parameter && py_has_flag(entry->object, PY_DICT) &&
                                  walk_tensor(tree, own->first)->step == 0 && own->repeats > 0 &&
                                  !is_namespace(tree, i);
        if (own->container != 0 && !is_optimizer_state)
            add_to_container(&search, i);
    }
    for (uint32_t i = 1; i < tree->entries.count; i++) {
        uint32_t outer = search.all[tree->entries.items[i].parent].holder;
        search.all[i].holder = outer != 0 ? outer : search.all[i].is_pile ? i : 0;
    }
    free(search.kinds.slots);
    return search.all;
}
