#include "probes/pytorch/retainers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "probes/pytorch/site_stats.h"
#include "probes/spool/hash.h"

enum {
    ROOTS_OF_A_LOOP = 2 /* the last step's, and one that is being computed */
};

static void hand_down(node *entry, site_stats *retainer)
{
    for (uint32_t i = 0; i < entry->inputs.count; i++)
        ((node *)small_vector_items(&entry->inputs)[i])->search.retainer = retainer;
}

/* What a site builds on old nodes and soon drops, such as their mean, does not hold them. */
uint64_t find_roots(uint32_t search)
{
    uint64_t most = 0;
    for (site_stats *site = table.all_sites; site != NULL; site = site->next)
        memset(&site->search, 0, sizeof site->search);
    each_searched_node(entry)
    {
        entry->search.retainer = NULL;
        entry->search.holder = 0;
    }
    each_searched_node(entry)
    {
        site_stats *site = entry->site;
        entry->search.is_root = entry->search.retainer == NULL && site_has_old_nodes(site);
        if (entry->search.is_root || entry->search.retainer != NULL)
            hand_down(entry, site);
        if (!entry->search.is_root)
            continue;
        site->search.roots++;
        if (entry->search.garbage_in == search)
            site->search.garbage++;
        else if (entry->search.reached_in != search)
            site->search.unexplained++;
    }
    for (site_stats *site = table.all_sites; site != NULL; site = site->next)
        if (site->search.garbage == 0 && !site->is_out_of_reach && site_has_due_nodes(site))
            most = MAX(most, site->search.unexplained);
    return most > ROOTS_OF_A_LOOP ? most : 0;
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
    site_stats *by_forward = carrier_of(root, GB_CLOCK_FORWARD);
    if (carrier == NULL && (root->site->search.roots == 1 || by_forward == root->site))
        carrier = by_forward;
    if (carrier == NULL)
        return root->site;
    carrier->search.is_carrier = true;
    return carrier;
}

/* Not all garbage is found. So at a site that has some, only what was reached counts. */
static void count_root(const node *root, uint32_t search, word_index *models)
{
    site_stats *site = root->site;
    uint32_t step = root->stamps[GB_CLOCK_BACKWARD].step,
             forward_step = root->stamps[GB_CLOCK_FORWARD].step;
    if ((site->search.garbage > 0 && root->search.reached_in != search) ||
        (step == site->search.last_steps[GB_CLOCK_BACKWARD] &&
         forward_step == site->search.last_steps[GB_CLOCK_FORWARD]))
        return;
    site->search.reachable++;
    uintptr_t model = gb_hash_pair((uintptr_t)site, (uintptr_t)root->parameter) | 1;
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

/* Only the sites that are due take the result, so it describes each at its longest period. */
static void conclude(site_stats *site)
{
    if (site->search.candidate == NULL || !site_has_due_nodes(site))
        return;
    gb_site_stats_record *sums = &site->record;
    sums->retainer =
        (site->search.own_roots >= GB_MANY_ROOTS ? site : site->search.candidate)->record.site;
    sums->garbage = MAX(sums->garbage, site->search.garbage);
    if (site->search.reachable > sums->reachable) {
        sums->reachable = site->search.reachable;
        sums->models = site->search.models;
    }
    site_stats_mark_changed(site);
}

void find_retainers(uint32_t search)
{
    word_index models = {0};
    each_searched_node(entry)
    {
        if (entry->search.is_root) {
            entry->search.retainer = retainer_of(entry);
            entry->site->search.own_roots += entry->search.retainer == entry->site;
            count_root(entry, search, &models);
        }
        if (entry->search.retainer == NULL)
            continue;
        vote(entry->site, entry->search.retainer);
        hand_down(entry, entry->search.retainer);
    }
    free(models.slots);
    for (site_stats *site = table.all_sites; site != NULL; site = site->next)
        conclude(site);
}
