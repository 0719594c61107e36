#include "probes/pytorch/site_stats.h"

#include <stdlib.h>

#include "probes/spool/phase.h"
#include "probes/stacks/native.h"
#include "probes/stacks/python.h"

enum {
    MOST_PLACES = 1 << 16,
    MOST_GLANCES = 4 * MOST_PLACES,
    FREE_SURVEYS = 16, /* each later one needs a longer climb, so that they cannot go on for ever */
};

/* Unrolled loops climb by laps all the time, and short ones are of no interest. */
static const uint64_t first_survey[GB_CLOCKS] = {[GB_CLOCK_RUNS] = 1, [GB_CLOCK_LAPS] = 16};

/* The index takes no key of 0, which the unknown site is. */
static place *place_of(gb_site site)
{
    place *found = index_get(&books.places, site | 1);
    if (found == NULL && books.places.count >= MOST_PLACES && site != GB_SITE_UNKNOWN) {
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "autograd nodes come from more than 65,536 call "
                               "stacks, and the later ones are not told apart");
        site = GB_SITE_UNKNOWN;
        found = index_get(&books.places, site | 1);
    }
    if (found != NULL)
        return found;
    found = calloc(1, sizeof *found);
    if (found == NULL || !index_put(&books.places, site | 1, found)) {
        free(found);
        ledger_give_up(NO_MEMORY);
        return NULL;
    }
    found->sums.site = site;
    for (int clock = 0; clock < GB_CLOCKS; clock++)
        found->tracks[clock].next_survey = first_survey[clock];
    found->next = books.all_places;
    return books.all_places = found;
}

static place *remembered(uint64_t glance)
{
    WITH_BOOKS;
    return index_get(&books.glances, glance);
}

place *place_here(void)
{
    uint64_t glance = gb_python_fast_stack_key();
    place *found = glance != 0 ? remembered(glance) : NULL;
    if (found != NULL)
        return found;
    gb_site site = GB_SITE_UNKNOWN;
    bool is_python = books.is_rehearsal || gb_python_lines(&site);
    if (!is_python)
        site = gb_native_site(GB_CALLER, torch_sequence_number);
    WITH_BOOKS;
    found = place_of(site);
    if (found != NULL && is_python && glance != 0 && books.glances.count < MOST_GLANCES)
        index_put(&books.glances, glance, found);
    return found;
}

void place_touch(place *changed)
{
    if (changed->is_changed)
        return;
    changed->is_changed = true;
    changed->next_changed = books.changed;
    books.changed = changed;
}

/* Each clock has its own allowance, so that many rollouts do not use up that of a training loop. */
static void ask_for_survey(const track *path, gb_clock clock)
{
    uint64_t rises = path->climbs[GB_CLIMB_CURRENT].rises;
    if (books.wants_survey || rises < path->next_survey ||
        rises + FREE_SURVEYS <= books.surveys[clock])
        return;
    books.surveys[clock]++;
    books.wants_survey = true;
}

static void rise(const place *home, track *path)
{
    gb_climb *climb = &path->climbs[GB_CLIMB_CURRENT];
    climb->nodes = path->floor - path->base;
    climb->stall = 0;
    climb->deepenings += path->span > path->last_span;
    climb->sums += path->is_sum;
    climb->last_bytes = home->sums.bytes;
    climb->end_ns = gb_now_ns();
    if (climb->rises++ == 0) {
        climb->first_step = path->step + 1;
        climb->first_bytes = climb->last_bytes;
        climb->begin_ns = climb->end_ns;
    }
    ask_for_survey(path, (gb_clock)(path - home->tracks));
}

/* A third is enough: a variable may well hold the last epoch's graph all through the next. */
static bool has_fallen(const track *path)
{
    uint64_t height = path->climbs[GB_CLIMB_CURRENT].nodes;
    return height > 0 && 3 * (path->base + height - path->floor) >= height;
}

static void fall(track *path)
{
    const gb_climb *climb = &path->climbs[GB_CLIMB_CURRENT];
    gb_climb_role ending = 3 * climb->served >= climb->nodes ? GB_CLIMB_SERVED : GB_CLIMB_DROPPED;
    path->times[ending]++;
    if (climb->rises > path->climbs[ending].rises)
        path->climbs[ending] = *climb;
    path->climbs[GB_CLIMB_CURRENT] = (gb_climb){0};
}

/* The last step's nodes join the floor only afterwards: a loop's variables hold them until now. */
static void begin_step(const place *home, track *path, uint64_t tick)
{
    gb_climb *climb = &path->climbs[GB_CLIMB_CURRENT];
    path->is_changed |= climb->rises > 0 || path->floor > path->base;
    if (path->floor > path->base + climb->nodes)
        rise(home, path);
    else if (has_fallen(path))
        fall(path);
    else
        climb->stall++;
    if (climb->rises > 0) {
        climb->steps++;
        climb->last_run = books.runs;
    } else {
        climb->served = climb->freed = 0;
        path->base = path->floor;
    }
    path->tick = tick;
    path->step = path->step < UINT32_MAX ? path->step + 1 : 1;
    path->floor += path->fresh;
    path->fresh = path->born = 0;
    path->last_span = path->span;
    path->span = 0;
    path->is_sum = false;
}

static bool count_op(place *home, const node_type *type)
{
    op_tally **link = &home->ops;
    while (*link != NULL && (*link)->type != type)
        link = &(*link)->next;
    if (*link == NULL && (*link = calloc(1, sizeof **link)) == NULL)
        return false;
    (*link)->type = type;
    (*link)->count++;
    return true;
}

bool place_count_birth(node *born, const node *deepest)
{
    place *home = born->home;
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        track *path = &home->tracks[clock];
        stamp *own = &born->stamps[clock];
        if (own->tick > path->tick || path->step == 0)
            begin_step(home, path, own->tick);
        own->step = path->step;
        path->born++;
        path->fresh++;
        path->span = own->span > path->span ? own->span : path->span;
        if (deepest == NULL || deepest->stamps[clock].tick == own->tick)
            continue;
        path->is_sum |= deepest->home == home && deepest->type == born->type;
        if (clock == GB_CLOCK_RUNS)
            deepest->home->sums.user = home->sums.site;
    }
    if (deepest != NULL && deepest->home != home)
        home->sums.source = deepest->home->sums.site;
    home->sums.live++;
    home->sums.change++;
    place_touch(home);
    return count_op(home, born->type);
}

/* Whether it has outlived a whole later step. */
static bool is_old(const node *entry, gb_clock clock)
{
    return entry->stamps[clock].step + 1 < entry->home->tracks[clock].step;
}

/* Returns the climb whose floor the node was a part of, or NULL. */
static gb_climb *leave(node *entry, gb_clock clock)
{
    track *path = &entry->home->tracks[clock];
    uint32_t step = entry->stamps[clock].step;
    entry->stamps[clock].step = 0;
    path->fresh -= step == path->step;
    if (step == 0 || step == path->step)
        return NULL;
    path->floor--;
    path->is_changed |= path->climbs[GB_CLIMB_CURRENT].rises > 0;
    return &path->climbs[GB_CLIMB_CURRENT];
}

/* By runs, a node that did not have to wait for its pass counts on, since it has no further use. */
void place_count_spent(node *spent, const pass *by)
{
    place *home = spent->home;
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        if (clock == GB_CLOCK_RUNS && !is_old(spent, clock))
            continue;
        gb_climb *climb = leave(spent, clock);
        if (climb != NULL)
            climb->served++;
    }
    home->reached = home->pass == by->number ? home->reached + 1 : 1;
    home->pass = by->number;
    home->sums.spent++;
    place_touch(home);
}

void place_count_death(node *dying)
{
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        bool was_old = is_old(dying, clock);
        gb_climb *climb = leave(dying, clock);
        if (climb != NULL && was_old)
            climb->freed++;
    }
    dying->home->sums.live--;
    dying->home->sums.change--;
    place_touch(dying->home);
}
