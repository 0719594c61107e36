/* Gathers the series of builds that end in one line into one finding: `growth` or `churn` if any
 * of them is, else `late` if a function was built again after its runtime's first call. */
#include "report/analysis/retracing/builds.h"
#include "report/analysis/retracing/retracing.h"
#include "report/base/strings.h"
#include "report/model/causes.h"
#include "report/store/causes.h"

typedef struct line {
    ARRAY(const build_series *) series;
    const build_series *example; /* the one whose stack is shown; NULL if there is nothing to say */
    finding_kind kind;
    bool stopped_job;
} line;

typedef TABLE(line) line_table;

static bool is_late(const build_series *sequence)
{
    const graph_history *graph = sequence->log->graph;
    each (one, sequence->builds)
        if (!(*one)->is_op && (*one)->change != NULL && (*one)->calls > 0 && graph->first_run > 0 &&
            (*one)->moment - (*one - sequence->log->builds.items) >= graph->first_run)
            return true;
    return false;
}

/* Returns NULL if the site is unknown. */
static line *line_at(analysis_context *context, line_table *lines, const build_log *log,
                     int64_t site)
{
    const frame *location = site_look_up(&context->sites, site).location;
    if (location == NULL)
        return NULL;
    uint64_t key = key_text(frame_line_key(location), log->graph->runtime);
    return table_get(*lines, key, {.kind = KIND_LATE});
}

static void add_series(line *at, const build_series *sequence)
{
    if (at->series.count == 0 || at->series.items[at->series.count - 1] != sequence)
        push(at->series, sequence);
}

/* A recompile limit is blamed on the call that hit it, with every series that helped to fill the
 * cache. */
static void judge_into_line(analysis_context *context, line_table *lines,
                            const build_series *sequence)
{
    const build *last = sequence->builds.items[sequence->builds.count - 1];
    const limit_hit *limit = limit_of(sequence);
    line *at = limit != NULL ? line_at(context, lines, sequence->log, limit->site) : NULL;
    if (at != NULL)
        add_series(at, sequence);
    if (at == NULL || !reached_limit(sequence))
        at = line_at(context, lines, sequence->log, last->site);
    if (at == NULL)
        return;
    add_series(at, sequence);
    finding_kind kind = judge_series(sequence, context->has_ended);
    bool stopped_job = last->site == context->stop_site && last->change != NULL;
    bool is_better = at->example == NULL || kind < at->kind ||
                     (kind == at->kind && sequence->builds.count > at->example->builds.count);
    if (stopped_job ||
        ((kind != KIND_LATE || is_late(sequence)) && is_better && !at->stopped_job)) {
        at->example = sequence;
        at->kind = kind;
        at->stopped_job = stopped_job;
    }
}

/* The last of the builds that were made for the commonest reason. */
static const build *typical_build(const build_list *builds)
{
    map counts = {0};
    const build *typical = builds->items[builds->count - 1];
    int64_t most = 0;
    each (one, *builds) {
        int64_t count = map_get(&counts, key_text(0, (*one)->change)) + 1;
        map_put(&counts, key_text(0, (*one)->change), count);
        if ((*one)->change != NULL && count >= most) {
            most = count;
            typical = *one;
        }
    }
    map_free(&counts);
    return typical;
}

static void add_builds(finding *found, const build_series *sequence)
{
    each (one, sequence->builds) {
        found->added++;
        found->build_ns += (*one)->build_ns;
        found->call_ns += (*one)->call_ns;
        op_counts_add(&found->ops, (*one)->function != NULL ? (*one)->function : "", 1);
    }
}

/* The same for all that one call builds, whichever way it goes inside the runtime. */
static uint64_t call_key(analysis_context *context, const build_series *sequence)
{
    site_view site = site_look_up(&context->sites, sequence->builds.items[0]->site);
    uint64_t key = (uintptr_t)sequence->log;
    each (one, site.stack)
        key = one >= site.location ? key_pair(key, frame_line_key(one)) : key;
    return key;
}

static bool takes_part(const analysis_context *context, const line *at,
                       const build_series *sequence)
{
    if (sequence == at->example || (reached_limit(at->example) && limit_of(sequence) != NULL))
        return true;
    return at->kind == KIND_LATE ? is_late(sequence)
                                 : judge_series(sequence, context->has_ended) == at->kind;
}

/* All but the first build of each series that takes part were for nothing. */
static void count_repeats(finding *found, analysis_context *context, const line *at)
{
    map counted = {0};
    int64_t added = 0;
    each (sequence, at->series) {
        if (!takes_part(context, at, *sequence))
            continue;
        add_rank_of(&found->ranks, context, (*sequence)->log->graph->process);
        /* Several functions that one call builds, or several processes, repeat side by side. */
        uint64_t key = call_key(context, *sequence);
        int64_t count = (int64_t)(*sequence)->builds.count, before = map_get(&counted, key);
        if (count > before) {
            found->iterations += count - before;
            map_put(&counted, key, count);
        }
        added += count;
        each (one, (*sequence)->builds)
            found->lost_ns += one > (*sequence)->builds.items ? (*one)->build_ns : 0;
    }
    map_free(&counted);
    found->per_iteration = (double)added / (double)found->iterations;
}

static const char *message_for(const line *at, const char *unit)
{
    bool is_traced = equals(unit, "traces");
    if (reached_limit(at->example))
        return "a function is compiled until it hits the recompile limit";
    if (at->kind == KIND_GROWTH)
        return is_traced ? "traces pile up" : "compiled functions pile up";
    if (at->kind == KIND_CHURN)
        return is_traced ? "functions are traced, barely used and thrown away"
                         : "functions are compiled, barely used and thrown away";
    return is_traced ? "a function is traced again" : "a function is compiled again";
}

/* Releases that did not record the call at the limit blamed the last build that was allowed. */
static void relate_to_limit(finding *found, analysis_context *context, const line *at)
{
    map seen = {0};
    map_put(&seen, frame_line_key(found->location), true);
    each (sequence, at->series) {
        const frame *location = site_location(&context->sites, (*sequence)->builds.items[0]->site);
        if (limit_of(*sequence) == NULL || map_get(&seen, frame_line_key(location)) != 0)
            continue;
        map_put(&seen, frame_line_key(location), true);
        push(found->related, {"filled", location, UNKNOWN});
    }
    map_free(&seen);
    push(found->former_locations,
         site_location(&context->sites, at->example->builds.items[0]->site));
}

/* A note gives advice only where its builds would be an error if they went on. */
static void advise(finding *found, const build_series *example, const build *typical)
{
    found->fix = cause_fix(found->cause_code, found->runtime, typical->is_op);
    if (found->fix == NULL)
        found->fix = "keep all that the function depends on the same from call to call, and pass "
                     "what changes as tensors of one shape";
    if (found->is_error)
        return;
    bool comes_with_trials = cause_comes_with_trials(found->cause_code);
    found->is_harmless = comes_with_trials || !may_become_bloat(example);
    if (found->is_harmless)
        found->fix = comes_with_trials
                         ? "none is needed for a few folds, trials or stages"
                         : "none is needed while they are this few, or this well used";
}

/* A trial's new functions, model and optimizer are one cause, and so are all of a full cache's. */
static uint64_t key_of_cause(const finding *found, const build_series *example,
                             const build *typical)
{
    uint64_t key = key_text(0, found->runtime);
    if (limit_of(example) != NULL)
        return key_text(key_text(key, "limit"), typical->function);
    if (found->is_error)
        return 0;
    bool is_new = equals(typical->change, "function") || equals(typical->change, "identity");
    return key_pair(key_text(key, found->is_harmless && is_new ? "new" : found->cause_code),
                    found->is_harmless);
}

static finding describe_line(analysis_context *context, const line *at, pool *memory)
{
    const graph_history *graph = at->example->log->graph;
    const build_list *builds = &at->example->builds;
    const build *typical = typical_build(builds);
    const limit_hit *limit = reached_limit(at->example) ? limit_of(at->example) : NULL;
    site_view site = site_look_up(&context->sites, limit != NULL ? limit->site : typical->site);
    finding found = finding_at(&site, at->kind, graph->runtime, graph->unit);
    found.message = message_for(at, graph->unit);
    found.stopped_job = at->stopped_job;
    found.is_error |= at->stopped_job || context->rules->is_strict;
    found.build_ns = found.call_ns = found.lost_ns = 0;
    each (sequence, at->series)
        add_builds(&found, *sequence);
    count_repeats(&found, context, at);
    each (one, *builds)
        time_range_extend(&found.during, graph->process, (*one)->born_ns);
    if (limit != NULL)
        relate_to_limit(&found, context, at);
    found.cause = limit != NULL && limit->cause != NULL ? limit->cause : typical->cause;
    found.cause_code = store_cause_code(context->capture, graph->id, found.cause, memory);
    advise(&found, at->example, typical);
    found.cause_key = key_of_cause(&found, at->example, typical);
    return found;
}

void find_rebuilding(analysis_context *context, report *result)
{
    build_history all;
    build_history_load(&all, &context->past, context->capture, &result->memory);
    line_table lines = {0};
    each (sequence, all.series)
        judge_into_line(context, &lines, sequence);
    each (at, lines) {
        if (at->example != NULL)
            push(result->findings, describe_line(context, at, &result->memory));
        free(at->series.items);
    }
    table_free(lines);
    build_history_free(&all);
}
