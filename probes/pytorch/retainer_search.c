#include "probes/pytorch/retainer_search.h"

#include <stdlib.h>
#include <string.h>

#include "probes/cpython/garbage.h"
#include "probes/loader/modules.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/site_stats.h"
#include "probes/spool/hash.h"

enum {
    SURVEY_FACTOR = 4,
    MANY_TOPS = 12, /* a place with these is a holder, even if another holds most of its nodes */
};

/* What a place builds on old nodes and soon drops, such as their mean, does not hold them. */
static bool has_old_nodes(const place *home)
{
    return home->tracks[GB_CLOCK_RUNS].floor > 0 || home->tracks[GB_CLOCK_LAPS].floor > 0;
}

/* A place that comes later in the loop's body is one rise behind the place that asked. */
static bool is_due(const track *path)
{
    return path->floor > 0 && path->climbs[GB_CLIMB_CURRENT].rises + 1 >= path->next_survey;
}

static bool is_due_at_all(const place *home)
{
    return is_due(&home->tracks[GB_CLOCK_RUNS]) || is_due(&home->tracks[GB_CLOCK_LAPS]);
}

static void hand_down(node *entry, place *holder)
{
    for (uint32_t i = 0; i < entry->inputs.count; i++)
        ((node *)small_vector_items(&entry->inputs)[i])->holder = holder;
}

/* A top is a node that only the program holds. Afterwards the tops are those with no `holder`.
 * Returns whether they pile up at some place. */
static bool find_tops(void)
{
    bool pile_up = false;
    for (place *home = books.all_places; home != NULL; home = home->next)
        memset(&home->poll, 0, sizeof home->poll);
    for (node *entry = books.newest; entry != NULL; entry = entry->older)
        entry->holder = NULL;
    for (node *entry = books.newest; entry != NULL; entry = entry->older) {
        if (entry->holder == NULL && !has_old_nodes(entry->home))
            continue;
        if (entry->holder == NULL)
            pile_up |= ++entry->home->poll.tops > 1 && is_due_at_all(entry->home);
        hand_down(entry, entry->home);
    }
    return pile_up;
}

/* The place that carries the node's chain from step to step, if that chain keeps growing. */
static place *carrier_of(const node *top, gb_clock clock)
{
    place *carrier = top->stamps[clock].carrier;
    if (carrier == NULL)
        return NULL;
    const track *path = &carrier->tracks[clock];
    const gb_climb *climb = &path->climbs[GB_CLIMB_CURRENT];
    bool deepens =
        climb->rises > 1 ? 2 * climb->deepenings > climb->rises : path->span > path->last_span;
    return deepens && path->floor > 0 ? carrier : NULL;
}

/* A chain over laps may be only an unrolled forward, whose results are then kept one by one. */
static place *holder_of(const node *top)
{
    place *carrier = carrier_of(top, GB_CLOCK_RUNS);
    if (carrier == NULL && top->home->poll.tops == 1)
        carrier = carrier_of(top, GB_CLOCK_LAPS);
    return carrier != NULL ? carrier : top->home;
}

static bool is_garbage(node *top, const word_index *garbage)
{
    for (uint32_t i = 0; i < top->outputs.count; i++)
        if (index_get(garbage, (uintptr_t)small_vector_items(&top->outputs)[i]) != NULL)
            return true;
    return false;
}

static void count_top(node *top, const word_index *garbage, word_index *models)
{
    place *home = top->home;
    if (is_garbage(top, garbage)) {
        home->poll.garbage++;
        return;
    }
    uint32_t step = top->stamps[GB_CLOCK_RUNS].step, lap = top->stamps[GB_CLOCK_LAPS].step;
    if (step == home->poll.last_steps[GB_CLOCK_RUNS] && lap == home->poll.last_steps[GB_CLOCK_LAPS])
        return;
    home->poll.reachable++;
    uintptr_t model = gb_hash((uintptr_t)home, (uintptr_t)top->parameter) | 1;
    home->poll.models += index_get(models, model) == NULL && index_put(models, model, home);
    home->poll.last_steps[GB_CLOCK_RUNS] = step;
    home->poll.last_steps[GB_CLOCK_LAPS] = lap;
}

/* Boyer and Moore's vote, which finds a majority in one pass. */
static void vote(place *home, place *holder)
{
    if (home->poll.lead == 0)
        home->poll.favourite = holder;
    if (home->poll.favourite == holder)
        home->poll.lead++;
    else
        home->poll.lead--;
}

/* Users are newer than their inputs, so each node has its holder by the time we come to it. */
static void poll_nodes(const word_index *garbage)
{
    word_index models = {0};
    for (node *entry = books.newest; entry != NULL; entry = entry->older) {
        if (entry->holder == NULL && !has_old_nodes(entry->home))
            continue;
        if (entry->holder == NULL) {
            entry->holder = holder_of(entry);
            entry->home->poll.own_tops += entry->holder == entry->home;
            count_top(entry, garbage, &models);
        }
        vote(entry->home, entry->holder);
        hand_down(entry, entry->holder);
    }
    free(models.slots);
}

/* Only the places that are due take the result, so it describes each at its longest climb. */
static void conclude(place *home)
{
    if (home->poll.favourite == NULL || !is_due_at_all(home))
        return;
    gb_tally_record *sums = &home->sums;
    sums->holder = (home->poll.own_tops >= MANY_TOPS ? home : home->poll.favourite)->sums.site;
    sums->garbage = home->poll.garbage > sums->garbage ? home->poll.garbage : sums->garbage;
    if (home->poll.reachable > sums->reachable) {
        sums->reachable = home->poll.reachable;
        sums->models = home->poll.models;
    }
    for (track *path = home->tracks; path < home->tracks + GB_CLOCKS; path++)
        while (is_due(path))
            path->next_survey *= SURVEY_FACTOR;
    place_touch(home);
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
    WITH_BOOKS;
    return !books.is_closed && find_tops();
}

void survey_graph(void)
{
    word_index garbage = {0};
    books.wants_survey = false;
    if (needs_garbage())
        find_garbage_tensors(&garbage);
    WITH_BOOKS;
    if (!books.is_closed) {
        find_tops();
        poll_nodes(&garbage);
        for (place *home = books.all_places; home != NULL; home = home->next)
            conclude(home);
        census_take();
    }
    free(garbage.slots);
}
