#include "probes/pytorch/site_stats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "probes/base/guest.h"
#include "probes/stacks/native.h"
#include "probes/stacks/python.h"

enum {
    MOST_SITES = 1 << 16,
    MOST_FAST_KEYS = 4 * MOST_SITES,
    /* Each later search needs a longer period, so that they cannot go on for ever. */
    FREE_SEARCHES = 16,
    BYTE_SEARCHES_PER_DOUBLING = 6,
};

/* A thread that was in the middle of an op or a pass when the table was cleared may have gone on to
 * use an old site, which then stays as it is. */
static site_stats *new_site(void)
{
    while (table.spare_sites != NULL) {
        site_stats *spare = table.spare_sites;
        table.spare_sites = spare->next;
        if (!spare->is_changed && spare->ops == NULL && spare->bytes.record.visits == 0)
            return memset(spare, 0, sizeof *spare);
    }
    return calloc(1, sizeof(site_stats));
}

void site_stats_clear(void)
{
    for (site_stats *site = table.all_sites, *next; site != NULL; site = next) {
        for (op_count *op = site->ops, *next_op; op != NULL; op = next_op) {
            next_op = op->next;
            free(op);
        }
        next = site->next;
        *site = (site_stats){.next = table.spare_sites};
        table.spare_sites = site;
    }
    free(table.sites.slots);
    free(table.fast_keys.slots);
}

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
    found = new_site();
    if (found == NULL || !index_put(&table.sites, site | 1, found)) {
        node_table_give_up(NO_MEMORY);
        return NULL;
    }
    found->record.site = site;
    found->next_search[GB_CLOCK_BACKWARD] = GB_FIRST_BACKWARD_SEARCH;
    found->next_search[GB_CLOCK_FORWARD] = GB_FIRST_FORWARD_SEARCH;
    found->bytes.next_search = GB_LEAST_SEARCHED_BYTES;
    found->next = table.all_sites;
    return table.all_sites = found;
}

static site_stats *remembered(uint64_t fast_key)
{
    LOCK_TABLE;
    return index_get(&table.fast_keys, fast_key);
}

static void remember(uint64_t fast_key, site_stats *site)
{
    LOCK_TABLE;
    if (fast_key != 0 && site != NULL && table.fast_keys.count < MOST_FAST_KEYS)
        index_put(&table.fast_keys, fast_key, site);
}

site_stats *site_stats_if_known(void)
{
    return remembered(gb_python_fast_stack_key());
}

/* Half of the sites are kept for nodes, which a verdict needs. */
site_stats *site_stats_here_if_room(void)
{
    return table.sites.count < MOST_SITES / 2 ? site_stats_here() : site_stats_if_known();
}

static site_stats *look_up(gb_site site)
{
    LOCK_TABLE;
    return stats_of(site);
}

GB_COLD static site_stats *read_stack(void)
{
    GB_KEEP_ERRNO;
    gb_site site = GB_SITE_UNKNOWN;
    if (!table.is_self_test && !gb_python_lines(&site))
        return look_up(gb_native_site(GB_CALLER, NULL));
    site_stats *found = look_up(site);
    remember(gb_python_fast_stack_key(), found);
    return found;
}

site_stats *site_stats_here(void)
{
    return site_stats_if_known() ?: read_stack();
}

void site_stats_mark_changed(site_stats *changed)
{
    if (gb_unlikely(!changed->is_changed)) {
        changed->is_changed = true;
        changed->next_changed = table.changed;
        table.changed = changed;
    }
}

/* Each clock has its own allowance, so that many rollouts do not use up that of a training loop. */
GB_NOINLINE static void ask_for_search(const site_stats *site, gb_clock clock)
{
    uint64_t rises = growth_rises(&site->growth[clock]);
    if (site->next_search[clock] > GB_LAST_SEARCH)
        return;
    if (table.wants_search || rises < site->next_search[clock] ||
        rises + FREE_SEARCHES <= table.searches[clock])
        return;
    table.searches[clock]++;
    table.wants_search = true;
}

/* The bar rises with each search, so that they cannot go on for ever. */
GB_NOINLINE void site_stats_note_more_bytes(const site_stats *site, gb_clock clock)
{
    const gb_period *period = &site->bytes.growth[clock].periods[GB_PERIOD_CURRENT];
    uint64_t doublings = table.byte_searches / BYTE_SEARCHES_PER_DOUBLING;
    if (table.wants_search || period->rises < GB_FIRST_BYTE_SEARCH ||
        period->height < site->bytes.next_search ||
        period->height >> doublings < GB_LEAST_SEARCHED_BYTES)
        return;
    table.byte_searches++;
    table.wants_search = true;
}

/* A site that comes later in the loop's body is one rise behind the site that asked. */
static bool is_due(const site_stats *site, gb_clock clock)
{
    const growth_tracker *tracker = &site->growth[clock];
    return tracker->retained > 0 && growth_rises(tracker) + 1 >= site->next_search[clock];
}

/* Its bytes may have asked for a search long before its nodes would. */
bool site_has_due_nodes(const site_stats *site)
{
    uint64_t rises = growth_rises(&site->growth[GB_CLOCK_FORWARD]);
    bool is_early = rises + 1 >= GB_FIRST_BYTE_SEARCH &&
                    site->next_search[GB_CLOCK_FORWARD] == GB_FIRST_FORWARD_SEARCH &&
                    site->next_search[GB_CLOCK_BACKWARD] == GB_FIRST_BACKWARD_SEARCH;
    return is_early || is_due(site, GB_CLOCK_BACKWARD) || is_due(site, GB_CLOCK_FORWARD);
}

static uint64_t piled_bytes(const site_stats *site)
{
    uint64_t most = 0;
    each_clock (clock) {
        const gb_period *period = &site->bytes.growth[clock].periods[GB_PERIOD_CURRENT];
        most = period->rises + 1 >= GB_FIRST_BYTE_SEARCH ? MAX(most, period->height) : most;
    }
    return most;
}

bool site_has_due_bytes(const site_stats *site)
{
    return 2 * piled_bytes(site) >= site->bytes.next_search;
}

void site_stats_end_search(site_stats *site)
{
    each_clock (clock)
        while (is_due(site, clock))
            site->next_search[clock] *= GB_SEARCH_FACTOR;
    if (site_has_due_bytes(site))
        site->bytes.next_search = GB_SEARCH_FACTOR * piled_bytes(site);
}

GB_COLD static op_count *new_op_count(const node_type *type)
{
    GB_KEEP_ERRNO;
    op_count *added = malloc(sizeof *added);
    if (added != NULL)
        *added = (op_count){.type = type};
    return added;
}

static bool count_op(site_stats *site, const node_type *type)
{
    op_count **link = &site->ops;
    while (*link != NULL && (*link)->type != type)
        link = &(*link)->next;
    if (*link == NULL && (*link = new_op_count(type)) == NULL)
        return false;
    (*link)->count++;
    return true;
}

bool site_stats_count_birth(node *born, const node *deepest)
{
    site_stats *site = born->site;
    each_clock (clock) {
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
        if (gb_unlikely(growth_visit(&site->growth[clock], &birth)))
            ask_for_search(site, clock);
        own->step = growth_count(&site->growth[clock], 1);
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
    each_clock (clock) {
        uint32_t *step = &reached->stamps[clock].step;
        if (clock != GB_CLOCK_BACKWARD || growth_is_old(&site->growth[clock], *step))
            growth_remove(&site->growth[clock], step, 1, GROWTH_CONSUMED);
    }
    site->reached = site->pass == by->number ? site->reached + 1 : 1;
    site->pass = by->number;
    site->record.backpropagated++;
    site_stats_mark_changed(site);
}

void site_stats_count_death(node *dying)
{
    site_stats *site = dying->site;
    each_clock (clock)
        growth_remove(&site->growth[clock], &dying->stamps[clock].step, 1, GROWTH_FREED);
    site->record.live--;
    site->record.change--;
    site_stats_mark_changed(site);
}
