#include "probes/cpython/garbage.h"

#include <stdlib.h>

#include "probes/base/index.h"
#include "probes/base/readable.h"
#include "probes/cpython/objects.h"
#include "probes/cpython/referents.h"

enum {
    GENERATIONS = 3,
    LINK_TAGS = 3,
    MOST_REFERENTS = 4096, /* read of one object. The rest then seem to be held from outside. */
    OBJECTS_FOR_WEAKREFS = 50 * 1000,
};

/* PyGC_Head, which lies just before a tracked object. Python 3.7's is a word longer. */
typedef struct gc_link {
    uintptr_t next;
    uintptr_t previous;
} gc_link;

typedef struct gc_generation {
    gc_link head;
    int threshold;
    int count;
} gc_generation;

typedef struct entry {
    py_object *object;
    uint32_t outside; /* the references to it that the other entries do not account for */
    bool is_reached;
    struct entry *next_to_visit;
} entry;

/* Nothing may allocate in Python while it is in use. */
typedef struct window {
    entry *entries;
    size_t count;
    size_t capacity;
    word_index by_address;
    entry *to_visit;
    size_t referents; /* read of the current object */
} window;

static const gc_link *follow(uintptr_t link)
{
    return (const gc_link *)(link & ~(uintptr_t)LINK_TAGS);
}

static bool is_list_head(const gc_link *head)
{
    return gb_is_readable((uintptr_t)follow(head->next)) &&
           follow(follow(head->next)->previous) == head;
}

/* A new list is the youngest generation's last object, so its link leads to that one's head. */
static const gc_generation *find_generations(void)
{
    bool has_known_links = !py.is_free_threaded && py.PyInterpreterState_Get != NULL;
    py_object *newest = has_known_links ? py.Py_BuildValue("[]") : NULL;
    if (newest == NULL)
        return NULL;
    const gc_generation *all = (const gc_generation *)follow(((const gc_link *)newest)[-1].next);
    py.Py_DecRef(newest);
    for (int i = 0; i < GENERATIONS; i++)
        if (!is_list_head(&all[i].head))
            return NULL;
    return all;
}

static void enter(window *part, py_object *object)
{
    entry *new = &part->entries[part->count];
    *new = (entry){object, py_reference_count(object), false, NULL};
    part->count += index_put(&part->by_address, (uintptr_t)object, new);
}

static int account_for(py_object *referent, void *context)
{
    window *part = context;
    entry *known = index_get(&part->by_address, (uintptr_t)referent);
    if (known != NULL)
        known->outside--;
    return ++part->referents == MOST_REFERENTS;
}

static int reach(py_object *referent, void *context)
{
    window *part = context;
    entry *known = index_get(&part->by_address, (uintptr_t)referent);
    if (known != NULL && !known->is_reached) {
        known->is_reached = true;
        known->next_to_visit = part->to_visit;
        part->to_visit = known;
    }
    return ++part->referents == MOST_REFERENTS;
}

static void visit_referents(window *part, const entry *one, py_visitor *visit)
{
    part->referents = 0;
    py_visit_referents(one->object, visit, part);
}

static void mark_reachable(window *part)
{
    for (size_t i = 0; i < part->count; i++)
        visit_referents(part, &part->entries[i], account_for);
    for (size_t i = 0; i < part->count; i++)
        if (part->entries[i].outside > 0)
            reach(part->entries[i].object, part);
    while (part->to_visit != NULL) {
        const entry *next = part->to_visit;
        part->to_visit = next->next_to_visit;
        visit_referents(part, next, reach);
    }
}

/* Returns false if it cannot be done. Either way, call forget afterwards. */
static bool reckon(window *part, size_t capacity)
{
    const gc_generation *all = find_generations();
    *part = (window){.entries = malloc(capacity * sizeof(entry)), .capacity = capacity};
    if (all == NULL || part->entries == NULL)
        return false;
    for (const gc_generation *one = all; one < all + GENERATIONS; one++)
        for (const gc_link *link = follow(one->head.previous);
             link != &one->head && part->count < capacity; link = follow(link->previous))
            enter(part, (py_object *)(link + 1));
    mark_reachable(part);
    return true;
}

static void forget(window *part)
{
    free(part->entries);
    free(part->by_address.slots);
}

size_t gb_python_count_reachable(py_object *const *weakrefs, size_t count)
{
    PY_SCOPE(scope);
    window part = {0};
    size_t reachable = 0;
    if (py_scope_open(&scope) && reckon(&part, OBJECTS_FOR_WEAKREFS))
        for (size_t i = 0; i < count; i++) {
            py_object *referent = py_referent(weakrefs[i]);
            const entry *known = index_get(&part.by_address, (uintptr_t)referent);
            reachable += referent != NULL && (known == NULL || known->is_reached);
        }
    forget(&part);
    return reachable;
}

void gb_python_visit_newest(size_t count,
                            void (*visit)(py_object *object, gb_standing standing, void *context),
                            void *context)
{
    window part;
    if (reckon(&part, count))
        for (const entry *one = part.entries; one < part.entries + part.count; one++)
            if (!one->is_reached || one->outside > 0)
                visit(one->object, one->is_reached ? GB_HELD_FROM_OUTSIDE : GB_GARBAGE, context);
    forget(&part);
}
