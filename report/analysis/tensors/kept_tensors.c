/* Notes the containers in which tensors with no graph pile up to a size that matters. */
#include <math.h>
#include <sys/param.h>

#include "report/analysis/facts/thresholds.h"
#include "report/analysis/tensors/keeping.h"
#include "report/analysis/tensors/tensors.h"

typedef struct pile {
    const holder *owner;
    const holding *largest;
    const tensor_site *site; /* of that */
    const period *growth;
} pile;

static const holding *largest_holding(const holder *owner)
{
    const holding *largest = NULL;
    each (kept, owner->holdings)
        if (kept->own_bytes > (largest != NULL ? largest->own_bytes : 0))
            largest = kept;
    return largest;
}

/* A window has levelled off, and frees old tensors as it takes new ones. */
static const period *longest_period(const tensor_site *site)
{
    for (step_clock clock = 0; clock < STEP_CLOCKS; clock++) {
        const period *current = &site->periods[clock][PERIOD_CURRENT];
        const period *dropped = &site->periods[clock][PERIOD_DROPPED];
        const period *longest = dropped->rises > current->rises ? dropped : current;
        if (longest->rises > 0 && period_iterations(longest) >= ENOUGH_REPEATS)
            return period_has_levelled_off(longest) && longest->freed > 0 ? NULL : longest;
    }
    return NULL;
}

/* Data that is loaded before training, or a copy of the model, which is one op done over and over.
 */
static bool is_set_up(analysis_context *context, const pile *found)
{
    if (found->growth->clock == CLOCK_BACKWARD)
        return false;
    bool is_model_output = is_in_module_call(context, found->largest->site);
    bool trains = store_do(context->capture, "count_runs_of", INTEGER(found->owner->process)) > 0;
    if (found->growth->last_run == 0 &&
        (trains || (context->state == JOB_RUNNING && !is_model_output)))
        return true;
    return !is_model_output && 2 * found->site->repeats >= found->site->visits;
}

/* What one call holds is gone afterwards, unless the job died in it. */
static bool is_worth_a_note(analysis_context *context, const tensor_facts *tensors,
                            const pile *found)
{
    int64_t bytes = holder_bytes(tensors, found->owner, found->growth).all;
    bool died_with_it = context->state == JOB_CUT_SHORT && bytes >= MUCH_MEMORY &&
                        found->site->live_bytes >= bytes / 2;
    return bytes >= NOTED_MEMORY && (died_with_it || !holder_is_in_call(context, found->owner)) &&
           !is_set_up(context, found);
}

static finding describe(analysis_context *context, tensor_facts *tensors, const pile *found,
                        const site_view *site, pool *memory)
{
    const holder *owner = found->owner;
    const period *growth = found->growth;
    finding note = finding_at(site, KIND_KEPT_TENSORS, NULL, BYTES_UNIT);
    for (rows row = store_query(context->capture, "tensor_runtime", INTEGER(owner->process));
         rows_next(&row);)
        note.runtime = pool_copy(memory, row_text(&row, "runtime"));
    note.iterations = period_iterations(growth);
    note.during = (time_range){owner->process, growth->begin_ns, growth->end_ns};
    keeping how = {.owner = owner,
                   .periods = found->site->periods[growth->clock],
                   .scale = period_bytes_per_iteration(growth) * (double)note.iterations /
                            (double)found->largest->all_bytes};
    /* With no backward pass, each visit of the site is a step, and one item may take several. */
    if (growth->clock == CLOCK_FORWARD && !owner->has_fixed_items &&
        found->largest->tensors >= 2 * owner->items)
        note.iterations = MAX(llround((double)owner->items * how.scale), 1);
    describe_keeping(&note, context, tensors, &how, growth, memory);
    note.added = note.kept_bytes;
    note.per_iteration = (double)note.kept_bytes / (double)note.iterations;
    return note;
}

/* What an early search took for a holder, a later one may have found to be part of another. */
static map last_searches(const tensor_facts *tensors)
{
    map searches = {0};
    each (owner, tensors->holders) {
        const holding *largest = largest_holding(owner);
        uint64_t key =
            key_pair((uint64_t)owner->process, largest != NULL ? (uint64_t)largest->site : 0);
        if (owner->search > map_get(&searches, key))
            map_put(&searches, key, owner->search);
    }
    return searches;
}

void find_kept_tensors(analysis_context *context, tensor_facts *tensors, report *result)
{
    findings notes = {0};
    map searches = last_searches(tensors), known = {0};
    each (owner, tensors->holders) {
        pile found = {.owner = owner, .largest = largest_holding(owner)};
        if (found.largest == NULL || found.largest->all_bytes <= 0 || !holder_is_pile(owner) ||
            owner->has_graphs || owner->bound > 0 ||
            owner->search != map_get(&searches, key_pair((uint64_t)owner->process,
                                                         (uint64_t)found.largest->site)))
            continue;
        found.site = tensor_site_of(tensors, owner, found.largest->site);
        found.growth = found.site != NULL ? longest_period(found.site) : NULL;
        if (found.growth == NULL || !is_worth_a_note(context, tensors, &found))
            continue;
        int64_t blamed =
            owner->stores.count > 0 ? owner->stores.items[0].site : found.largest->site;
        site_view site = site_look_up(&context->sites, blamed);
        site_view creating = site_look_up(&context->sites, found.largest->site);
        site.loop = shared_loop(&site, &creating);
        uint64_t key =
            key_text(frame_line_key(site_location(&context->sites, blamed)), owner->path);
        if (map_get(&known, key) == 0) {
            push(notes, describe(context, tensors, &found, &site, &result->memory));
            map_put(&known, key, (int64_t)notes.count);
        }
        add_rank_of(&notes.items[map_get(&known, key) - 1].ranks, context, owner->process);
    }
    add_folded_by_line(&notes, result);
    map_free(&searches);
    map_free(&known);
}
