#include "probes/pytorch/search.h"

#include <sys/param.h>

#include "probes/base/guest.h"
#include "probes/cpython/garbage.h"
#include "probes/holders/roots.h"
#include "probes/holders/stores.h"
#include "probes/holders/tracer.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/holdings.h"
#include "probes/pytorch/retainers.h"
#include "probes/pytorch/site_stats.h"
#include "probes/pytorch/tensors.h"

enum {
    FEW_NEWEST_OBJECTS = 400,
    OBJECTS_PER_ROOT = 8,
    MANY_NEWEST_OBJECTS = 30 * 1000,
    LIBRARY_BUDGET = 60 * 1000,

    /* A search through libraries takes some 20 ms. After the first few, each needs a job that has
     * made this many more nodes and storages, which takes it a second or more. */
    FREE_DEEP_SEARCHES = 2,
    WORK_PER_DEEP_SEARCH = 250 * 1000,
};

/* The GIL guards these. */
static uint64_t watched_until;
static uint64_t deep_searches;

/* With garbage left out, it does not matter when Python's cycle collector runs. A list that nothing
 * we know refers to is being filled by a comprehension, or belongs to C code. */
static void note_newest(py_object *object, gb_standing standing, void *context)
{
    holder_search *search = context;
    tensor_facts facts = {0};
    if (standing == GB_HELD_FROM_OUTSIDE && (py_is(object, "list") || py_is(object, "dict")) &&
        py_length(object) > 2)
        walk_add_root(&search->tree, object, (walk_root){.slot = ROOT_NAMELESS});
    if (standing != GB_GARBAGE || !read_torch_tensor(object, &facts))
        return;
    LOCK_TABLE;
    node *maker = node_of_tensor(&facts);
    if (maker != NULL)
        maker->search.garbage_in = (uint32_t)search->number;
}

static void look_at_newest(holder_search *search, size_t count)
{
    gb_python_visit_newest(count, note_newest, search);
    walk_run(&search->tree, count);
    walk_widen(&search->tree, false, MANY_NEWEST_OBJECTS);
}

static uint64_t count_unexplained_roots(const holder_search *search)
{
    LOCK_TABLE;
    vector_each(facts, search->tree.tensors)
    {
        node *maker = node_of_tensor(facts);
        if (maker != NULL)
            maker->search.reached_in = (uint32_t)search->number;
    }
    return walk_has_missed_tensors(&search->tree) ? 0 : find_roots((uint32_t)search->number);
}

/* Returns whether it went as far as it can. */
static bool search_further(holder_search *search)
{
    uint64_t roots = count_unexplained_roots(search);
    if (roots == 0)
        return false;
    look_at_newest(search, MIN(FEW_NEWEST_OBJECTS + OBJECTS_PER_ROOT * roots, MANY_NEWEST_OBJECTS));
    if (count_unexplained_roots(search) == 0 ||
        deep_searches >=
            FREE_DEEP_SEARCHES + (table.work - table.first_work) / WORK_PER_DEEP_SEARCH)
        return false;
    deep_searches++;
    walk_from_libraries(&search->tree, LIBRARY_BUDGET);
    if (count_unexplained_roots(search) > 0)
        look_at_newest(search, MANY_NEWEST_OBJECTS);
    count_unexplained_roots(search);
    return true;
}

static void conclude(holder_search *search, bool is_thorough)
{
    LOCK_TABLE;
    if (table.is_closed)
        return;
    find_roots((uint32_t)search->number);
    find_retainers((uint32_t)search->number);
    find_holdings(search, is_thorough);
    for (site_stats *site = table.all_sites; site != NULL; site = site->next)
        site_stats_end_search(site);
    flush_now();
}

static void search_now(void)
{
    holder_search search;
    if (!atomic_exchange(&table.wants_search, false))
        return;
    bool is_thorough = holder_search_begin(&search, read_torch_tensor) && search_further(&search);
    holder_search_add_piles(&search);
    conclude(&search, is_thorough);
    uint64_t until = holder_search_end(&search, table.work);
    watched_until = MAX(until, watched_until);
}

GB_COLD static void search_or_watch(void)
{
    GB_KEEP_ERRNO;
    if (table.wants_search)
        search_now();
    else if (table.work >= watched_until)
        stores_stop();
    else
        tracer_join();
}

void search_if_due(void)
{
    if (table.wants_search || stores_are_watched())
        search_or_watch();
}

void search_start_afresh(void)
{
    deep_searches = 0;
}
