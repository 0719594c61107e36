#include "probes/pytorch/site_stats.h"

#include <stdlib.h>

#include "probes/stacks/native.h"
#include "probes/stacks/python.h"

enum {
    MOST_SITES = 1 << 16,
    MOST_FAST_KEYS = 4 * MOST_SITES,
    FREE_SEARCHES =
        16, /* each later one needs a longer period, so that they cannot go on for ever */
};

/* The index takes no key of 0, which the unknown site is. */
static site_stats *stats_of(gb_site site)
{
    site_stats *found = index_get(&table.sites, site | 1);
    if (found == NULL && table.sites.count >= MOST_SITES && site != GB_SITE_UNKNOWN) {
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "autograd nodes come from more than 65,536 call "
                               "stacks, and the later ones are not told apart");
        site = GB_SITE_UNKNOWN;
        found = index_get(&table.sites, site | 1);
    }
    if (found != NULL)
        return found;
    found = calloc(1, sizeof *found);
    if (found == NULL || !index_put(&table.sites, site | 1, found)) {
        free(found);
        node_table_give_up(NO_MEMORY);
        return NULL;
    }
    found->record.site = site;
    found->next_search[GB_CLOCK_BACKWARD] = GB_FIRST_BACKWARD_SEARCH;
    found->next_search[GB_CLOCK_FORWARD] = GB_FIRST_FORWARD_SEARCH;
    found->next = table.all_sites;
    return table.all_sites = found;
}

static site_stats *remembered(uint64_t fast_key)
{
    LOCK_TABLE;
    return index_get(&table.fast_keys, fast_key);
}

site_stats *site_stats_here(void)
{
    uint64_t fast_key = gb_python_fast_stack_key();
    site_stats *found = fast_key != 0 ? remembered(fast_key) : NULL;
    if (found != NULL)
        return found;
    gb_site site = GB_SITE_UNKNOWN;
    bool is_python = table.is_self_test || gb_python_lines(&site);
    if (!is_python)
        site = gb_native_site(GB_CALLER, torch_sequence_number);
    LOCK_TABLE;
    found = stats_of(site);
    if (found != NULL && is_python && fast_key != 0 && table.fast_keys.count < MOST_FAST_KEYS)
        index_put(&table.fast_keys, fast_key, found);
    return found;
}

void site_stats_mark_changed(site_stats *changed)
{
    if (changed->is_changed)
        return;
    changed->is_changed = true;
    changed->next_changed = table.changed;
    table.changed = changed;
}

/* Each clock has its own allowance, so that many rollouts do not use up that of a training loop. */
static void ask_for_search(const site_stats *site, gb_clock clock)
{
    uint64_t rises = growth_rises(&site->growth[clock]);
    if (table.wants_search || rises < site->next_search[clock] ||
        rises + FREE_SEARCHES <= table.searches[clock])
        return;
    table.searches[clock]++;
    table.wants_search = true;
}

static bool count_op(site_stats *site, const node_type *type)
{
    op_count **link = &site->ops;
    while (*link != NULL && (*link)->type != type)
        link = &(*link)->next;
    if (*link == NULL && (*link = calloc(1, sizeof **link)) == NULL)
        return false;
    (*link)->type = type;
    (*link)->count++;
    return true;
}

bool site_stats_count_birth(node *born, const node *deepest)
{
    site_stats *site = born->site;
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        stamp *own = &born->stamps[clock];
        bool crosses = deepest != NULL && deepest->stamps[clock].tick != own->tick;
        growth_birth birth = {
            .tick = own->tick,
            .span = own->span,
            .is_sum = crosses && deepest->site == site && deepest->type == born->type,
            .bytes = site->record.bytes,
            .runs = table.runs,
            .time_ns = table.worked_ns,
        };
        if (growth_add(&site->growth[clock], &birth))
            ask_for_search(site, clock);
        own->step = site->growth[clock].step;
        if (crosses && clock == GB_CLOCK_BACKWARD)
            deepest->site->record.next_user = site->record.site;
    }
    if (deepest != NULL && deepest->site != site)
        site->record.source = deepest->site->record.site;
    site->record.live++;
    site->record.change++;
    site_stats_mark_changed(site);
    return count_op(site, born->type);
}

/* By the backward clock, a node that did not have to wait for its pass counts on: it has no further
 * use, so whatever keeps it is a leak. */
void site_stats_count_backpropagated(node *reached, const pass *by)
{
    site_stats *site = reached->site;
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        uint32_t *step = &reached->stamps[clock].step;
        if (clock != GB_CLOCK_BACKWARD || growth_is_old(&site->growth[clock], *step))
            growth_remove(&site->growth[clock], step, GROWTH_CONSUMED);
    }
    site->reached = site->pass == by->number ? site->reached + 1 : 1;
    site->pass = by->number;
    site->record.backpropagated++;
    site_stats_mark_changed(site);
}

void site_stats_count_death(node *dying)
{
    site_stats *site = dying->site;
    for (int clock = 0; clock < GB_CLOCKS; clock++)
        growth_remove(&site->growth[clock], &dying->stamps[clock].step, GROWTH_FREED);
    site->record.live--;
    site->record.change--;
    site_stats_mark_changed(site);
}
