#include "probes/pytorch/retainer_search.h"

#include <stdlib.h>
#include <string.h>

#include "probes/cpython/garbage.h"
#include "probes/loader/modules.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/site_stats.h"
#include "probes/spool/hash.h"

/* What a site builds on old nodes and soon drops, such as their mean, does not hold them. */
static bool has_old_nodes(const site_stats *site)
{
    return site->growth[GB_CLOCK_BACKWARD].retained > 0 ||
           site->growth[GB_CLOCK_FORWARD].retained > 0;
}

/* A site that comes later in the loop's body is one rise behind the site that asked. */
static bool is_due(const site_stats *site, gb_clock clock)
{
    const growth_tracker *tracker = &site->growth[clock];
    return tracker->retained > 0 && growth_rises(tracker) + 1 >= site->next_search[clock];
}

static bool is_due_at_all(const site_stats *site)
{
    return is_due(site, GB_CLOCK_BACKWARD) || is_due(site, GB_CLOCK_FORWARD);
}

static void hand_down(node *entry, site_stats *retainer)
{
    for (uint32_t i = 0; i < entry->inputs.count; i++)
        ((node *)small_vector_items(&entry->inputs)[i])->retainer = retainer;
}

/* A root is a node that only the program holds. Afterwards the roots are those with no `retainer`.
 * Returns whether they pile up at some site. */
static bool find_roots(void)
{
    bool pile_up = false;
    for (site_stats *site = table.all_sites; site != NULL; site = site->next)
        memset(&site->search, 0, sizeof site->search);
    for (node *entry = table.newest; entry != NULL; entry = entry->older)
        entry->retainer = NULL;
    for (node *entry = table.newest; entry != NULL; entry = entry->older) {
        if (entry->retainer == NULL && !has_old_nodes(entry->site))
            continue;
        if (entry->retainer == NULL)
            pile_up |= ++entry->site->search.roots > 1 && is_due_at_all(entry->site);
        hand_down(entry, entry->site);
    }
    return pile_up;
}

/* The site that carries the node's chain from step to step, if that chain keeps growing. */
static site_stats *carrier_of(const node *root, gb_clock clock)
{
    site_stats *carrier = root->stamps[clock].carrier;
    if (carrier == NULL)
        return NULL;
    const growth_tracker *tracker = &carrier->growth[clock];
    const gb_period *period = &tracker->periods[GB_PERIOD_CURRENT];
    bool deepens = period->rises > 1 ? 2 * period->deepenings > period->rises
                                     : tracker->span > tracker->last_span;
    return deepens && tracker->retained > 0 ? carrier : NULL;
}

/* A chain over forward steps may be only an unrolled forward, whose results are then kept one by
 * one. */
static site_stats *retainer_of(const node *root)
{
    site_stats *carrier = carrier_of(root, GB_CLOCK_BACKWARD);
    if (carrier == NULL && root->site->search.roots == 1)
        carrier = carrier_of(root, GB_CLOCK_FORWARD);
    return carrier != NULL ? carrier : root->site;
}

static bool is_garbage(node *root, const word_index *garbage)
{
    for (uint32_t i = 0; i < root->outputs.count; i++)
        if (index_get(garbage, (uintptr_t)small_vector_items(&root->outputs)[i]) != NULL)
            return true;
    return false;
}

static void count_root(node *root, const word_index *garbage, word_index *models)
{
    site_stats *site = root->site;
    if (is_garbage(root, garbage)) {
        site->search.garbage++;
        return;
    }
    uint32_t step = root->stamps[GB_CLOCK_BACKWARD].step,
             forward_step = root->stamps[GB_CLOCK_FORWARD].step;
    if (step == site->search.last_steps[GB_CLOCK_BACKWARD] &&
        forward_step == site->search.last_steps[GB_CLOCK_FORWARD])
        return;
    site->search.reachable++;
    uintptr_t model = gb_hash((uintptr_t)site, (uintptr_t)root->parameter) | 1;
    site->search.models += index_get(models, model) == NULL && index_put(models, model, site);
    site->search.last_steps[GB_CLOCK_BACKWARD] = step;
    site->search.last_steps[GB_CLOCK_FORWARD] = forward_step;
}

/* Boyer and Moore's vote, which finds a majority in one pass. */
static void vote(site_stats *site, site_stats *retainer)
{
    if (site->search.lead == 0)
        site->search.candidate = retainer;
    if (site->search.candidate == retainer)
        site->search.lead++;
    else
        site->search.lead--;
}

/* Users are newer than their inputs, so each node has its retainer by the time we come to it. */
static void attribute_nodes(const word_index *garbage)
{
    word_index models = {0};
    for (node *entry = table.newest; entry != NULL; entry = entry->older) {
        if (entry->retainer == NULL && !has_old_nodes(entry->site))
            continue;
        if (entry->retainer == NULL) {
            entry->retainer = retainer_of(entry);
            entry->site->search.own_roots += entry->retainer == entry->site;
            count_root(entry, garbage, &models);
        }
        vote(entry->site, entry->retainer);
        hand_down(entry, entry->retainer);
    }
    free(models.slots);
}

/* Only the sites that are due take the result, so it describes each at its longest period. */
static void conclude(site_stats *site)
{
    if (site->search.candidate == NULL || !is_due_at_all(site))
        return;
    gb_site_stats_record *sums = &site->record;
    sums->retainer =
        (site->search.own_roots >= GB_MANY_ROOTS ? site : site->search.candidate)->record.site;
    sums->garbage = site->search.garbage > sums->garbage ? site->search.garbage : sums->garbage;
    if (site->search.reachable > sums->reachable) {
        sums->reachable = site->search.reachable;
        sums->models = site->search.models;
    }
    for (gb_clock clock = 0; clock < GB_CLOCKS; clock++)
        while (is_due(site, clock))
            site->next_search[clock] *= GB_SEARCH_FACTOR;
    site_stats_mark_changed(site);
}

typedef struct tensor_search {
    int (*is_subtype)(const void *type, const void *base);
    const void *const *tensor_type;
    word_index *found;
} tensor_search;

/* A torch.Tensor has its torch_tensor in one of the two words after its header. */
static void note_if_tensor(const py_object *garbage, void *context)
{
    const tensor_search *search = context;
    void *const *words = (void *const *)garbage + py_header_words();
    if (!search->is_subtype(py_type_of(garbage), *search->tensor_type))
        return;
    for (int i = 0; i < 2; i++)
        if (words[i] != NULL)
            index_put(search->found, (uintptr_t)words[i], words[i]);
}

/* With these left out, it does not matter when Python's cycle collector runs. */
static void find_garbage_tensors(word_index *tensors)
{
    tensor_search search = {py_symbol("PyType_IsSubtype"), gb_find_symbol("THPVariableClass"),
                            tensors};
    if (search.is_subtype != NULL && search.tensor_type != NULL)
        gb_python_visit_garbage(note_if_tensor, &search);
}

static bool needs_garbage(void)
{
    LOCK_TABLE;
    return !table.is_closed && find_roots();
}

void search_for_retainers(void)
{
    word_index garbage = {0};
    table.wants_search = false;
    if (needs_garbage())
        find_garbage_tensors(&garbage);
    LOCK_TABLE;
    if (!table.is_closed) {
        find_roots();
        attribute_nodes(&garbage);
        for (site_stats *site = table.all_sites; site != NULL; site = site->next)
            conclude(site);
        flush_now();
    }
    free(garbage.slots);
}
