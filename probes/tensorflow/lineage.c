#include "probes/tensorflow/lineage.h"

#include <stdlib.h>

#include "probes/base/handles.h"
#include "probes/cpython/garbage.h"
#include "probes/recorder/block.h"
#include "probes/spool/hash.h"

enum {
    FIRST_COUNT = 8
};

tf_lineage *tf_lineage_of(gb_site site, uint64_t code)
{
    static gb_handles lineages;
    void *key = (void *)gb_key(gb_hash(site + gb_hooks_generation(), code));
    tf_lineage *lineage = gb_handles_get(&lineages, key);
    if (lineage != NULL)
        return lineage;
    lineage = calloc(1, sizeof *lineage);
    if (lineage != NULL && gb_handles_put(&lineages, key, lineage))
        return lineage;
    free(lineage);
    return NULL;
}

/* The last owner may be garbage, which the caller's scope must not hold while traces are counted.
 */
bool tf_lineage_swap_owner(tf_lineage *lineage, py_object *owner)
{
    PY_SCOPE(scope);
    if (!py_scope_open(&scope))
        return false;
    py_object *next = py_new_weakref(owner), *last = py_keep(lineage->owner);
    lineage->owner = next;
    return owner != NULL && py_referent(last) == owner;
}

/* At 8, 16, 32 and so on, and halfway between where they seem to pile up. */
static bool is_time_to_count(const tf_lineage *lineage)
{
    uint64_t odd_part = lineage->traces >> __builtin_ctzll(lineage->traces);
    return lineage->functions > 1 && lineage->traces >= FIRST_COUNT &&
           (odd_part == 1 || (odd_part == 3 && lineage->was_mostly_held));
}

static void forget_the_dead(tf_lineage *lineage)
{
    PY_SCOPE(scope);
    if (!py_scope_open(&scope))
        return;
    size_t alive = 0;
    for (size_t i = 0; i < lineage->survivor_count; i++)
        if (py_referent(lineage->survivors[i]) != NULL)
            lineage->survivors[alive++] = lineage->survivors[i];
        else
            py.Py_DecRef(lineage->survivors[i]);
    lineage->survivor_count = alive;
}

/* Where most are gone, it is enough to say that the newest is not. */
static uint64_t count_held(tf_lineage *lineage)
{
    forget_the_dead(lineage);
    if (2 * lineage->survivor_count <= lineage->traces)
        return 1;
    lineage->is_counting = true;
    size_t held = gb_python_count_reachable(lineage->survivors, lineage->survivor_count);
    lineage->is_counting = false;
    if (held == 0)
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "traces outlive their use, and this Python does not "
                               "show whether they are garbage");
    return held;
}

/* Counting may set off a collection, whose finalizers may let another thread in. */
uint64_t tf_lineage_add(tf_lineage *lineage, py_object *graph)
{
    py_object *weakref = py_new_weakref(graph);
    size_t size = (lineage->survivor_count + 1) * sizeof(py_object *);
    py_object **larger =
        weakref != NULL && !lineage->is_counting ? realloc(lineage->survivors, size) : NULL;
    lineage->traces++;
    if (larger == NULL) {
        py.Py_DecRef(weakref);
        return 0;
    }
    lineage->survivors = larger;
    lineage->survivors[lineage->survivor_count++] = weakref;
    if (!is_time_to_count(lineage))
        return 0;
    uint64_t held = count_held(lineage);
    lineage->was_mostly_held = 2 * held > lineage->traces;
    return held;
}
