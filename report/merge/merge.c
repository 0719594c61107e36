#include "report/merge/merging.h"

#include <sys/param.h>

#include "report/analysis/findings.h"
#include "report/analysis/profile/profile.h"
#include "report/base/figures.h"
#include "report/base/paths.h"
#include "report/base/strings.h"

enum {
    WORDINGS_PER_CODE = 8 /* bounds the list, since each rank's message may hold another number */
};

uint64_t line_key(merger *state, const frame *location)
{
    uint64_t here = frame_line_key(location);
    if (map_get(&state->lines, here) != 0)
        return (uint64_t)map_get(&state->lines, here);
    const char *path = path_from(state->part->job.directory, frame_path(location));
    uint64_t anywhere = key_pair(key_text(frame_identity(location), path),
                                 key_pair((uint64_t)location->line, (uint64_t)location->offset)) |
                        1;
    map_put(&state->lines, here, (int64_t)anywhere);
    return anywhere;
}

const char *part_label(merger *state)
{
    const rank_set *ranks = &state->part->job.ranks;
    return ranks->count > 0 ? rank_set_name(ranks, &state->whole.memory) : state->name;
}

/* Merges the job's summary. The command is that of the first part, and the exit status that of the
 * first part which failed. */
static void merge_job(merger *state)
{
    job_summary *whole = &state->whole.job;
    const job_summary *part = &state->part->job;
    if (whole->command.count == 0) {
        each (word, part->command)
            push(whole->command, *word);
        whole->directory = part->directory;
        state->needs_part = true;
    }
    if (whole->exit_status <= 0 && part->exit_status != 0) {
        whole->exit_status = part->exit_status;
        whole->signal = part->signal;
    }
    whole->duration_ns = MAX(whole->duration_ns, part->duration_ns);
    whole->is_complete &= part->is_complete;
    whole->was_stopped |= part->was_stopped;
    each (runtime, state->part->runtimes)
        report_add_runtime(&state->whole, *runtime);
    rank_set_join(&whole->ranks, &part->ranks);
    each (world, part->worlds)
        rank_set_join(
            &push(state->present, {state->name, part->began_s, part->ended_s, {0}})->ranks, world);
}

static void add_totals(totals *sums, const totals *part)
{
    sums->runs += part->runs;
    sums->run_ns += part->run_ns;
    sums->build_ns += part->build_ns;
    sums->nodes += part->nodes;
    sums->traces += part->traces;
    sums->compiles += part->compiles;
    sums->autograd_nodes += part->autograd_nodes;
    sums->peak_tensor_bytes = MAX(sums->peak_tensor_bytes, part->peak_tensor_bytes);
    sums->dropped_events += part->dropped_events;
}

static shared_reason *find_reason(merger *state, const reason *said)
{
    uint64_t code = key_text(0, said->code), key = key_text(code, said->message);
    shared_reason *existing = table_find(state->reasons, key);
    if (existing != NULL)
        return existing;
    pool *memory = &state->whole.memory;
    int64_t wordings = map_get(&state->wordings, code) + 1;
    map_put(&state->wordings, code, wordings);
    bool is_overflow = wordings > WORDINGS_PER_CODE;
    return table_get(
        state->reasons, is_overflow ? code : key,
        {.said = {pool_copy(memory, said->code),
                  is_overflow ? pool_format(memory, "more of the kind '%s'", said->code)
                              : pool_copy(memory, said->message)}});
}

static void merge_reasons(merger *state)
{
    const rank_set *ranks = &state->part->job.ranks;
    each (said, state->part->reasons) {
        shared_reason *shared = find_reason(state, said);
        if (equals(said->code, "rank-idle") && equals(said->message, shared->said.message))
            continue; /* it names its ranks itself */
        rank_set_join(&shared->ranks, ranks);
        if (ranks->count == 0 && shared->captures++ == 0)
            shared->capture = state->name;
    }
}

/* Returns a prefix that names the parts which gave a reason, as in "ranks 1-2 of 4, a.db and 3 more
 * captures: ". */
static const char *name_sources(const shared_reason *shared, pool *memory)
{
    const char *who = shared->capture;
    if (shared->captures > 1)
        who = pool_format(memory, "%s and %s", who,
                          figure_amount((double)shared->captures - 1, "more captures").text);
    if (shared->ranks.count > 0)
        who = pool_format(memory, "%s%s%s", rank_set_name(&shared->ranks, memory),
                          who != NULL ? ", " : "", who != NULL ? who : "");
    return who != NULL ? pool_format(memory, "%s: ", who) : "";
}

static void finish_reasons(merger *state)
{
    pool *memory = &state->whole.memory;
    each (shared, state->reasons) {
        push(state->whole.reasons,
             {shared->said.code,
              pool_format(memory, "%s%s", name_sources(shared, memory), shared->said.message)});
        free(shared->ranks.items);
    }
}

static void merge_part(merger *state, const char *name, report *part)
{
    state->part = part;
    state->name = name;
    state->needs_part = false;
    merge_job(state);
    add_totals(&state->whole.totals, &part->totals);
    merge_reasons(state);
    merge_profiles(state);
    merge_findings(state);
    if (state->needs_part) {
        each (pointer, part->memory)
            pool_adopt(&state->whole.memory, *pointer);
        part->memory.count = 0;
    }
    report_free(part);
}

merger *merger_open(const gate *rules)
{
    merger *state = allocate(sizeof *state);
    state->rules = rules;
    state->whole.job =
        (job_summary){.signal = UNKNOWN, .duration_ns = UNKNOWN, .is_complete = true};
    state->charted_errors = UNKNOWN;
    return state;
}

static uint64_t job_key(const job_summary *job)
{
    int64_t rank = job->ranks.count > 0 ? job->ranks.items[0].first : UNKNOWN;
    return key_pair(key_pair((uint64_t)job->start_key, (uint64_t)job->began_s), (uint64_t)rank);
}

void merger_add(merger *state, const char *name, report *part)
{
    uint64_t job = job_key(&part->job);
    if (map_get(&state->jobs, job) != 0) {
        report_free(part);
        return;
    }
    map_put(&state->jobs, job, true);
    name = pool_copy(&state->whole.memory, name);
    if (state->jobs.count == 1) {
        state->first = *part;
        state->first_name = name;
        return;
    }
    if (state->jobs.count == 2)
        merge_part(state, state->first_name, &state->first);
    merge_part(state, name, part);
}

report merger_close(merger *state)
{
    report result = state->first;
    if (state->jobs.count == 1) {
        doubt_missing_ranks_alone(&result);
        report_free(&state->whole);
    } else {
        finish_findings(state);
        finish_reasons(state);
        sort_profile(&state->whole.profile);
        sort_gpu_profile(&state->whole.gpu);
        doubt_missing_ranks(&state->present, &state->whole);
        result = state->whole;
    }
    each (entry, state->present)
        free(entry->ranks.items);
    free(state->present.items);
    table_free(state->reasons);
    table_free(state->findings);
    table_free(state->texts);
    map_free(&state->jobs);
    map_free(&state->wordings);
    map_free(&state->lines);
    map_free(&state->rows);
    free(state);
    return result;
}
