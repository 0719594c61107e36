/* Gathers the strands of builds that end in one line into one finding: `growth` or `churn` if any
 * of them is, else `late` if a function was built again after its runtime's first call. */
#include "report/analysis/retracing/advice.h"
#include "report/analysis/retracing/builds.h"
#include "report/analysis/rules.h"
#include "report/base/strings.h"

typedef struct line {
    ARRAY(const build_strand *) strands;
    const build_strand *example; /* the one whose stack is shown; NULL if there is nothing to say */
    finding_kind kind;
    bool stopped_job;
} line;

typedef TABLE(line) line_table;

static bool is_late(const build_strand *strand)
{
    const graph_history *graph = strand->log->graph;
    each (one, strand->builds)
        if (!(*one)->is_op && (*one)->change != NULL && (*one)->calls > 0 && graph->first_run > 0 &&
            (*one)->moment - (*one - strand->log->builds.items) >= graph->first_run)
            return true;
    return false;
}

static void judge_into_line(evidence *known, line_table *lines, const build_strand *strand)
{
    const graph_history *graph = strand->log->graph;
    const build *last = strand->builds.items[strand->builds.count - 1];
    const frame *place = site_look_up(&known->sites, last->site).place;
    if (place == NULL)
        return;
    line *at =
        table_get(*lines, key_text(frame_line_key(place), graph->runtime), {.kind = KIND_LATE});
    push(at->strands, strand);
    finding_kind kind = judge_strand(strand, known->has_ended);
    bool stopped_job = last->site == known->stop_site && last->change != NULL;
    bool is_better = at->example == NULL || kind < at->kind ||
                     (kind == at->kind && strand->builds.count > at->example->builds.count);
    if (stopped_job || ((kind != KIND_LATE || is_late(strand)) && is_better && !at->stopped_job)) {
        at->example = strand;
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

static void add_builds(finding *found, const build_strand *strand)
{
    each (one, strand->builds) {
        found->added++;
        found->build_ns += (*one)->build_ns;
        found->call_ns += (*one)->call_ns;
        op_counts_add(&found->ops, (*one)->function != NULL ? (*one)->function : "", 1);
    }
}

/* The same for all that one call builds, whichever way it goes inside the runtime. */
static uint64_t call_key(evidence *known, const build_strand *strand)
{
    site_view site = site_look_up(&known->sites, strand->builds.items[0]->site);
    uint64_t key = (uintptr_t)strand->log;
    each (one, site.stack)
        key = one >= site.place ? key_pair(key, frame_line_key(one)) : key;
    return key;
}

/* All but the first build of each strand that takes part were for nothing. */
static void count_repeats(finding *found, evidence *known, const line *at)
{
    map counted = {0};
    int64_t added = 0;
    each (strand, at->strands) {
        if (*strand != at->example &&
            (at->kind == KIND_LATE ? !is_late(*strand)
                                   : judge_strand(*strand, known->has_ended) != at->kind))
            continue;
        add_rank_of(&found->ranks, known, (*strand)->log->graph->process);
        /* Several functions that one call builds, or several processes, repeat side by side. */
        uint64_t key = call_key(known, *strand);
        int64_t count = (int64_t)(*strand)->builds.count, before = map_get(&counted, key);
        if (count > before) {
            found->iterations += count - before;
            map_put(&counted, key, count);
        }
        added += count;
        each (one, (*strand)->builds)
            found->lost_ns += one > (*strand)->builds.items ? (*one)->build_ns : 0;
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

static finding describe_line(evidence *known, const line *at)
{
    const graph_history *graph = at->example->log->graph;
    const build_list *builds = &at->example->builds;
    const build *typical = typical_build(builds);
    site_view site = site_look_up(&known->sites, typical->site);
    finding found = finding_at(&site, at->kind, graph->runtime, graph->unit);
    found.message = message_for(at, graph->unit);
    found.stopped_job = at->stopped_job;
    found.is_error |= at->stopped_job || known->rules->is_strict;
    found.build_ns = found.call_ns = found.lost_ns = 0;
    each (strand, at->strands)
        add_builds(&found, *strand);
    count_repeats(&found, known, at);
    each (one, *builds)
        stretch_to(&found.during, graph->process, (*one)->born_ns);
    found.cause = typical->cause;
    found.fix = fix_for_builds(graph->runtime, typical);
    return found;
}

void find_rebuilding(evidence *known, report *result)
{
    build_history all;
    build_history_load(&all, &known->past, known->capture, &result->memory);
    line_table lines = {0};
    each (strand, all.strands)
        judge_into_line(known, &lines, strand);
    each (at, lines) {
        if (at->example != NULL)
            push(result->findings, describe_line(known, at));
        free(at->strands.items);
    }
    table_free(lines);
    build_history_free(&all);
}
