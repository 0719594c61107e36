/* Merges findings by their line. Ids and the ignore file are then applied afresh, since both depend
 * on which other findings there are. */
#include <sys/param.h>

#include "report/analysis/findings.h"
#include "report/base/strings.h"
#include "report/merge/merging.h"

static int64_t largest_size(const report *result, const char *unit)
{
    each (graph, result->largest)
        if (equals(graph->unit, unit))
            return graph->size;
    return 0;
}

/* Returns the key under which findings are merged. A broken budget is one finding whichever line it
 * blames, and its fix says which budget it is. */
static uint64_t finding_key(merger *state, const finding *found, finding_kind kind)
{
    uint64_t key = kind == KIND_BUDGET ? key_text(0, found->fix)
                                       : key_text(line_key(state, found->location), found->runtime);
    return key_text(key_text(key_pair(key, kind), found->unit), found->holder.path);
}

static void add_iterations(finding *to, const finding *other)
{
    int64_t iterations = to->iterations + other->iterations;
    if (iterations > 0)
        to->per_iteration += (other->per_iteration - to->per_iteration) *
                             (double)other->iterations / (double)iterations;
    to->iterations = iterations;
    to->bytes = sum_known(to->bytes, other->bytes);
    to->lost_ns = sum_known(to->lost_ns, other->lost_ns);
}

/* Gives `to` the sums and the ranks of both. Sizes, latencies and sentences stay its own. */
static void add_finding(finding *to, const finding *other)
{
    rank_set_join(&to->ranks, &other->ranks);
    if (to->kind == KIND_BUDGET)
        return;
    /* What is kept has the figures of one process, as it does within a capture. */
    if (!equals(to->unit, AUTOGRAD_UNIT) && !equals(to->unit, BYTES_UNIT))
        add_iterations(to, other);
    to->is_error |= other->is_error;
    to->added += other->added;
    to->build_ns = sum_known(to->build_ns, other->build_ns);
    to->call_ns = sum_known(to->call_ns, other->call_ns);
    to->gpu_watched_ns = sum_known(to->gpu_watched_ns, other->gpu_watched_ns);
    to->gpu_idle_ns = sum_known(to->gpu_idle_ns, other->gpu_idle_ns);
    each (op, other->ops)
        op_counts_add(&to->ops, op->op, op->count);
}

static void merge_finding(merger *state, finding found)
{
    int64_t weight = found.stopped_job ? INT64_MAX
                     : equals(found.unit, BYTES_UNIT)
                         ? MAX(found.kept_bytes, state->part->totals.peak_tensor_bytes)
                     : found.kind == KIND_BUDGET ? largest_size(state->part, found.unit)
                                                 : MAX(found.added, found.iterations);
    uint64_t key = finding_key(state, &found, found.kind);
    shared_finding *shared = table_find(state->findings, key);
    if (shared == NULL) {
        table_get(state->findings, key, {found, weight});
        state->needs_part = true;
        return;
    }
    if (weight > shared->worst) {
        finding milder = shared->sum;
        *shared = (shared_finding){found, weight};
        found = milder;
        state->needs_part = true;
    }
    size_t ops = shared->sum.ops.count;
    add_finding(&shared->sum, &found);
    state->needs_part |= shared->sum.ops.count > ops;
    finding_free(&found);
}

/* Keeps the larger of `graph` and the merged report's graph of that unit. The smaller one is left
 * in `graph`, to be freed with its part. */
static void merge_largest(merger *state, largest_graph *graph)
{
    largest_graph *existing = NULL;
    each (other, state->whole.largest)
        existing = equals(other->unit, graph->unit) ? other : existing;
    if (existing == NULL)
        existing = push(state->whole.largest, {.size = UNKNOWN});
    if (graph->size <= existing->size)
        return;
    largest_graph smaller = *existing;
    *existing = *graph;
    *graph = smaller;
    state->needs_part = true;
}

void merge_findings(merger *state)
{
    report *part = state->part;
    each (found, part->findings)
        merge_finding(state, *found);
    each (found, part->suppressed)
        merge_finding(state, *found);
    each (found, part->folded)
        merge_finding(state, *found);
    part->findings.count = part->suppressed.count = part->folded.count = 0;
    each (graph, part->largest)
        merge_largest(state, graph);
}

/* Whether a `late` note is dropped because the same line is an error in another part. */
static bool is_outweighed(merger *state, const finding *found)
{
    if (found->kind != KIND_LATE || found->stopped_job)
        return false;
    return table_find(state->findings, finding_key(state, found, KIND_GROWTH)) != NULL ||
           (!equals(found->unit, "nodes") &&
            table_find(state->findings, finding_key(state, found, KIND_CHURN)) != NULL);
}

static void forget_arrangement(finding *found)
{
    found->id[0] = '\0';
    found->suppressed_by = NULL;
    size_t kept = 0;
    each (other, found->related)
        if (!equals(other->role, "same-loop") && !equals(other->role, "same-cause"))
            found->related.items[kept++] = *other;
    found->related.count = kept;
}

static void release_findings(merger *state, bool are_budgets)
{
    each (shared, state->findings) {
        if ((shared->sum.kind == KIND_BUDGET) != are_budgets)
            continue;
        if (is_outweighed(state, &shared->sum))
            finding_free(&shared->sum);
        else
            forget_arrangement(push(state->whole.findings, shared->sum));
    }
    identify_findings(&state->whole);
}

void finish_findings(merger *state)
{
    state->part = &state->whole;
    release_findings(state, false);
    suppress_findings(&state->rules->ignored, &state->whole);
    release_findings(state, true); /* no pattern suppresses a budget */
    arrange_findings(&state->whole);
}
