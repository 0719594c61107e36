/* Merges the profiles. Tables are summed by their rows' names, and samples are thinned. The charts
 * over time come from one part, since each part has a clock of its own. */
#include <sys/param.h>

#include "report/merge/merging.h"

/* Returns the row with this key in `table`, an array of the merged report. A missing row is made
 * from the initialiser that follows `key`. */
#define row_of(state, table, key, ...)                                \
    __extension__({                                                   \
        uint64_t row_key = key_pair((uintptr_t) & (table), key);      \
        if (map_get(&(state)->rows, row_key) == 0) {                  \
            push(table, __VA_ARGS__);                                 \
            map_put(&(state)->rows, row_key, (int64_t)(table).count); \
            (state)->needs_part = true;                               \
        }                                                             \
        &(table).items[map_get(&(state)->rows, row_key) - 1];         \
    })

/* Keeps the one with the greatest `length` of every `factor` samples. */
#define thin(samples, factor, length)                                             \
    do {                                                                          \
        size_t kept = 0, one_of = (size_t)(factor);                               \
        for (size_t i = 0; i < (samples).count; i++) {                            \
            kept += i % one_of == 0;                                              \
            if (i % one_of == 0 ||                                                \
                length(&(samples).items[i]) > length(&(samples).items[kept - 1])) \
                (samples).items[kept - 1] = (samples).items[i];                   \
        }                                                                         \
        (samples).count = kept;                                                   \
    } while (0)

static void add_op_time(op_time *sum, op_time part)
{
    sum->calls += part.calls;
    sum->time_ns += part.time_ns;
}

static void merge_lines_and_ops(merger *state, profile *whole, const profile *part)
{
    each (line, part->lines) {
        line_profile *sum = row_of(state, whole->lines, line_key(state, line->location),
                                   {.location = line->location});
        sum->added += line->added;
        sum->bytes += line->bytes;
        sum->runs += line->runs;
        sum->run_ns += line->run_ns;
        add_op_time(&sum->executed, line->executed);
    }
    each (op, part->ops) {
        op_profile *sum = row_of(state, whole->ops, key_text(0, op->op), {.op = op->op});
        sum->added += op->added;
        add_op_time(&sum->executed, op->executed);
    }
    whole->has_op_times |= part->has_op_times;
}

/* Merges the signatures and the histogram. Percentiles cannot be summed, so they are those of the
 * slowest part, which the others wait for. */
static void merge_runs(merger *state, profile *whole, const profile *part)
{
    each (ran, part->signatures) {
        signature_profile *sum =
            row_of(state, whole->signatures, key_text(line_key(state, ran->location), ran->label),
                   {ran->label, ran->location, .median_ns = UNKNOWN, .p99_ns = UNKNOWN});
        sum->runs += ran->runs;
        sum->prepare_ns += ran->prepare_ns;
        sum->total_ns += ran->total_ns;
        sum->gpu_ns += ran->gpu_ns;
        sum->median_ns = MAX(sum->median_ns, ran->median_ns);
        sum->p99_ns = MAX(sum->p99_ns, ran->p99_ns);
    }
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        whole->histogram[bin] += part->histogram[bin];
}

static void merge_steps(step_totals *whole, const step_totals *part)
{
    whole->count += part->count;
    for (step_part one = 0; one < STEP_PARTS; one++) {
        whole->time_ns[one] += part->time_ns[one];
        whole->gpu_ns[one] += part->gpu_ns[one];
    }
}

/* Takes the charts, the modules and the stacks from the part with the most errors or, among equals,
 * the most units. */
static void choose_timeline(merger *state)
{
    const totals *sums = &state->part->totals;
    int64_t errors = (int64_t)count_errors(&state->part->findings);
    int64_t units = sums->nodes + sums->traces + sums->compiles + sums->autograd_nodes;
    if (errors < state->charted_errors ||
        (errors == state->charted_errors && units <= state->charted_units))
        return;
    state->charted_errors = errors;
    state->charted_units = units;
    timeline passed_over = state->whole.profile.over_time;
    state->whole.profile.over_time = state->part->profile.over_time;
    state->whole.profile.over_time.subject = part_label(state);
    state->part->profile.over_time = passed_over;
    training_profile before = state->whole.training;
    state->whole.training = state->part->training;
    state->whole.training.steps = before.steps;
    state->part->training = before;
    state->needs_part = true;
}

static int64_t run_length(const run_sample *run)
{
    return run->prepare_ns + run->execute_ns;
}

static int64_t work_length(const gpu_sample *work)
{
    return work->end_ns - work->begin_ns;
}

/* Returns how many runs or launches each merged sample stands for, now that there are `count` of
 * them. The rate only ever doubles, so that the samples so far can be thinned to it. */
static int64_t next_rate(int64_t rate, int64_t count)
{
    while (rate < one_in(count))
        rate *= 2;
    return rate;
}

static void merge_run_samples(merger *state, profile *whole, profile *part)
{
    if (part->samples.count == 0)
        return;
    int64_t before = MAX(whole->runs_per_sample, 1);
    whole->runs_per_sample = next_rate(before, state->whole.totals.runs);
    thin(whole->samples, whole->runs_per_sample / before, run_length);
    thin(part->samples, howmany(whole->runs_per_sample, part->runs_per_sample), run_length);
    each (run, part->samples) {
        run->label = intern(&state->texts, &state->whole.memory, run->label);
        run->process += (int64_t)whole->processes.count;
        push(whole->samples, *run);
    }
}

static void merge_gpu_samples(merger *state, gpu_profile *whole, gpu_profile *part)
{
    if (part->samples.count == 0)
        return;
    int64_t before = MAX(whole->work_per_sample, 1);
    whole->work_per_sample =
        next_rate(before, whole->kernels.count + whole->copies.count + whole->memsets.count);
    thin(whole->samples, whole->work_per_sample / before, work_length);
    thin(part->samples, howmany(whole->work_per_sample, part->work_per_sample), work_length);
    each (work, part->samples) {
        work->kind = intern(&state->texts, &state->whole.memory, work->kind);
        work->name = intern(&state->texts, &state->whole.memory, work->name);
        work->process += (int64_t)state->whole.profile.processes.count;
        push(whole->samples, *work);
    }
}

static void add_load(gpu_load *sum, gpu_load part)
{
    sum->count += part.count;
    sum->time_ns += part.time_ns;
    sum->bytes += part.bytes;
}

static void merge_shares(merger *state, gpu_shares *whole, const gpu_shares *part)
{
    each (share, *part) {
        uint64_t key =
            share->location != NULL ? line_key(state, share->location) : key_text(0, share->name);
        add_load(&row_of(state, *whole, key, {share->name, share->location, {0}})->load,
                 share->load);
    }
}

static void merge_gpu(merger *state, gpu_profile *whole, gpu_profile *part)
{
    if (whole->problem == NULL && part->problem != NULL)
        whole->problem =
            pool_format(&state->whole.memory, "%s (first in %s)", part->problem, part_label(state));
    whole->was_asked_for |= part->was_asked_for;
    whole->has_work |= part->has_work;
    whole->dropped_records += part->dropped_records;
    whole->span_ns += part->span_ns;
    whole->busy_ns += part->busy_ns;
    add_load(&whole->kernels, part->kernels);
    add_load(&whole->copies, part->copies);
    add_load(&whole->memsets, part->memsets);
    merge_shares(state, &whole->by_kernel, &part->by_kernel);
    merge_shares(state, &whole->by_direction, &part->by_direction);
    merge_shares(state, &whole->by_op, &part->by_op);
    merge_shares(state, &whole->by_line, &part->by_line);
    merge_gpu_samples(state, whole, part);
}

void merge_profiles(merger *state)
{
    profile *whole = &state->whole.profile, *part = &state->part->profile;
    merge_lines_and_ops(state, whole, part);
    merge_runs(state, whole, part);
    merge_steps(&state->whole.training.steps, &state->part->training.steps);
    choose_timeline(state);
    merge_run_samples(state, whole, part);
    merge_gpu(state, &state->whole.gpu, &state->part->gpu);
    /* The processes come last, since the part's samples were numbered from the count before
     * them. */
    each (process, part->processes)
        push(whole->processes, *process)->command =
            intern(&state->texts, &state->whole.memory, process->command);
}
