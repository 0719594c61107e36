/* The rule that tells `growth` from `late`, on synthetic event streams. */
#include "tests/unit/analysis/script.h"
#include "tests/unit/unit.h"

enum {
    SUSPECT = 20,
    OTHER = 30
};

static const int lengths[] = {3, 4, 5, 9, 10, 19, 20, 63, 64, 65, 1000, 100000};

/* A variable, its initializer, a metric that is built on first use, and some steps. */
static node warm_up(script *job)
{
    node rate = add(job, MODEL_LINE, "Variable", 0, 0);
    run(job, add(job, MODEL_LINE, "NoOp", 0, 0), 1);
    run(job, add(job, 2, "Mean", job->train, 0), 2);
    run(job, job->train, 200);
    return rate;
}

/* A last evaluation and a save. */
static void tail(script *job)
{
    run(job, add(job, 40, "Max", job->train, 0), 2);
    run(job, add(job, 41, "SaveV2", 0, 0), 1);
}

static void assign_in_loop(script *job, node rate, int iterations)
{
    for (int i = 0; i < iterations; i++) {
        add(job, SUSPECT, "Const", 0, 4);
        run(job, add(job, SUSPECT, "Assign", rate, 0), 1);
        run(job, job->train, 1);
    }
}

static void expect(script *job, int64_t exit_status, verdict outcome, finding_kind kind)
{
    const report *result = judge(job, exit_status);
    ck_assert_str_eq(verdict_name(result->verdict), verdict_name(outcome));
    ck_assert_ptr_nonnull(finding_on(result, SUSPECT));
    ck_assert_str_eq(finding_kind_name(finding_on(result, SUSPECT)->kind), finding_kind_name(kind));
    script_free(job);
}

TEST_EACH(a_loop_that_adds_is_growth_with_exact_counts, lengths)
{
    int64_t length = lengths[_i];
    script *job = script_start();
    assign_in_loop(job, warm_up(job), lengths[_i]);
    tail(job);
    const report *result = judge(job, 0);
    ck_assert_int_eq(result->verdict, VERDICT_BLOAT);
    ck_assert_uint_eq(result->findings.count, 2);
    ck_assert_uint_eq(result->folded.count, 2); /* the three late lines have one note */
    const finding *found = &result->findings.items[0];
    ck_assert_int_eq(found->location->line, SUSPECT);
    ck_assert_int_eq(found->kind, KIND_GROWTH);
    ck_assert_int_eq(found->iterations, length);
    ck_assert_int_eq(found->added, 2 * length);
    ck_assert_int_eq(found->bytes, 4 * length);
    ck_assert_int_eq(found->size_before, 4);
    ck_assert_int_eq(found->size_after, 6 + 2 * length);
    ck_assert_int_eq(found->lost_ns, PREPARE_NS * length);
    ck_assert_int_eq(result->totals.runs, 206 + 2 * length);
    for (size_t i = 1; i < result->findings.count; i++)
        ck_assert_int_eq(result->findings.items[i].kind, KIND_LATE);
    script_free(job);
}

TEST_EACH(a_loop_that_only_runs_is_clean, lengths)
{
    script *job = script_start();
    warm_up(job);
    run(job, job->train, lengths[_i]);
    tail(job);
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_CLEAN);
    script_free(job);
}

/* With `sweeps` passes over the variables, each value built on a line of its own. */
static script *load_variables(int count, int sweeps)
{
    script *job = script_start();
    warm_up(job);
    node first = job->size + 1;
    for (int i = 0; i < count; i++)
        add(job, MODEL_LINE, "Variable", 0, 0);
    for (int i = 0; i < count * sweeps; i++) {
        add(job, OTHER, "Const", 0, 4);
        run(job, add(job, SUSPECT, "Assign", first + (node)(i % count), 0), 1);
    }
    tail(job);
    return job;
}

TEST_EACH(assigning_each_variable_once_is_late, lengths)
{
    expect(load_variables(lengths[_i], 1), 0, VERDICT_CLEAN, KIND_LATE);
}

TEST(assigning_the_same_variables_again_and_again_is_growth)
{
    expect(load_variables(40, 2), 0, VERDICT_CLEAN, KIND_LATE);
    expect(load_variables(40, 3), 0, VERDICT_BLOAT, KIND_GROWTH);
    expect(load_variables(2, 3), 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(a_new_variable_at_each_iteration_is_growth)
{
    script *job = script_start();
    warm_up(job);
    for (int i = 0; i < 12; i++)
        run(job, add(job, SUSPECT, "Assign", add(job, SUSPECT, "Variable", 0, 0), 0), 1);
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(both_lines_of_a_three_step_chain_are_growth)
{
    script *job = script_start();
    node total = warm_up(job);
    for (int i = 0; i < 3; i++) {
        total = add(job, OTHER, "Add", total, 0);
        run(job, add(job, SUSPECT, "Sqrt", total, 0), 1);
    }
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(a_long_sweep_that_multiplies_the_graph_is_growth)
{
    script *job = script_start();
    warm_up(job);
    node first = job->size + 1;
    for (int i = 0; i < 100; i++)
        add(job, MODEL_LINE, "DecodeJpeg", 0, 0);
    for (node image = first; image < first + 100; image++) {
        for (int i = 0; i < 20; i++)
            add(job, SUSPECT, "Conv2D", i == 0 ? image : job->size, 0);
        run(job, job->size, 1);
    }
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(a_few_well_used_repeats_are_growth_if_each_embeds_the_data)
{
    script *job = script_start();
    warm_up(job);
    for (int epoch = 0; epoch < 3; epoch++)
        run(job, add(job, SUSPECT, "Const", 0, 1000000), 100);
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(twice_is_not_a_loop)
{
    script *job = script_start();
    assign_in_loop(job, warm_up(job), 2);
    expect(job, 0, VERDICT_CLEAN, KIND_LATE);
}

TEST_EACH(a_phase_that_settles_is_growth_only_if_very_long, lengths)
{
    int length = lengths[_i] < 1000 ? lengths[_i] : 1000;
    script *job = script_start();
    assign_in_loop(job, warm_up(job), length);
    run(job, job->train, 20 * length);
    expect(job, 0, length >= 64 ? VERDICT_BLOAT : VERDICT_CLEAN,
           length >= 64 ? KIND_GROWTH : KIND_LATE);
}

/* Each stage builds a train op, initialises its slots in a run of its own, trains, and saves. */
static script *train_in_stages(int stages, bool start_over)
{
    script *job = script_start();
    warm_up(job);
    for (int i = 0; i < stages; i++) {
        node train = add(job, SUSPECT, "ApplyAdam", job->train, 0);
        if (start_over) {
            close_session(job);
            new_session(job, 50);
        }
        run(job, add(job, OTHER, "IsVariableInitialized", 0, 0), 1);
        run(job, add(job, OTHER + 1, "NoOp", 0, 0), 1);
        run(job, train, 50);
        run(job, add(job, OTHER + 2, "SaveV2", 0, 0), 1);
    }
    return job;
}

TEST(a_few_stages_are_late_with_all_their_one_off_ops)
{
    expect(train_in_stages(3, false), 0, VERDICT_CLEAN, KIND_LATE);
    expect(train_in_stages(9, false), 0, VERDICT_CLEAN, KIND_LATE);
    expect(train_in_stages(3, true), 0, VERDICT_CLEAN, KIND_LATE);
}

TEST(many_stages_or_trials_that_start_over_are_growth)
{
    expect(train_in_stages(10, false), 0, VERDICT_BLOAT, KIND_GROWTH);
    expect(train_in_stages(4, true), 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST_TIMES(a_job_that_has_not_ended_well_needs_more_repeats, 2)
{
    int64_t exit_status = _i == 0 ? UNKNOWN : 1;
    script *job = script_start();
    assign_in_loop(job, warm_up(job), 19);
    expect(job, exit_status, VERDICT_INCONCLUSIVE, KIND_LATE);
    job = script_start();
    assign_in_loop(job, warm_up(job), 20);
    expect(job, exit_status, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(another_threads_runs_do_not_split_one_build)
{
    script *job = script_start();
    warm_up(job);
    for (int i = 0; i < 100; i++) {
        job->thread = 1;
        add(job, SUSPECT, "Identity", 0, 0);
        job->thread = 2;
        run(job, job->train, 1);
    }
    job->thread = 1;
    run(job, job->size, 1);
    expect(job, 0, VERDICT_CLEAN, KIND_LATE);
}

TEST(one_thread_may_build_what_another_runs)
{
    script *job = script_start();
    warm_up(job);
    for (int i = 0; i < 12; i++) {
        job->thread = 1;
        node fetch = add(job, SUSPECT, "Softmax", job->train, 0);
        job->thread = 2;
        run(job, fetch, 1);
    }
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(a_thread_per_request_is_growth)
{
    script *job = script_start();
    warm_up(job);
    for (job->thread = 2; job->thread < 14; job->thread++)
        run(job, add(job, SUSPECT, "Softmax", job->train, 0), 1);
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

TEST(threads_that_build_side_by_side_are_one_repeat)
{
    script *job = script_start();
    warm_up(job);
    for (job->thread = 2; job->thread < 100; job->thread++)
        add(job, SUSPECT, "MatMul", job->train, 0);
    run(job, job->size, 1);
    expect(job, 0, VERDICT_CLEAN, KIND_LATE);
}

TEST(a_helper_called_once_from_many_lines_is_one_late_finding)
{
    script *job = script_start();
    warm_up(job);
    for (job->caller = 100; job->caller < 112; job->caller++)
        run(job, add(job, SUSPECT, "Mean", job->train, 0), 1);
    const finding *found = finding_on(judge(job, 0), SUSPECT);
    ck_assert_int_eq(found->kind, KIND_LATE);
    ck_assert_int_eq(found->added, 12);
    ck_assert_uint_eq(job->result.findings.count, 2);
    script_free(job);
}

TEST(a_helpers_set_up_calls_are_added_but_are_no_iterations)
{
    script *job = script_start();
    job->caller = 100;
    add(job, SUSPECT, "Const", 0, 4);
    job->caller = 101;
    assign_in_loop(job, warm_up(job), 10);
    const finding *found = finding_on(judge(job, 0), SUSPECT);
    ck_assert_int_eq(found->added, 21);
    ck_assert_int_eq(found->iterations, 10);
    ck_assert_double_eq(found->per_iteration, 2);
    script_free(job);
}

TEST(a_graph_that_grew_all_its_life_is_growth_though_the_job_went_on)
{
    script *job = script_start();
    assign_in_loop(job, warm_up(job), 12);
    new_graph(job, 3);
    new_session(job, 4);
    run(job, job->train, 1000);
    expect(job, 0, VERDICT_BLOAT, KIND_GROWTH);
}

/* Adds to a second graph, which never runs, between runs of the first. */
static const report *fill_idle_graph(script *job, bool fetches_differ)
{
    for (int i = 0; i < 100; i++)
        add(job, MODEL_LINE, "Variable", 0, 0);
    uint64_t running = job->graph;
    new_graph(job, 3);
    uint64_t idle = job->graph;
    for (node i = 1; i <= 100; i++) {
        job->graph = idle;
        add(job, SUSPECT, "Const", 0, 4);
        job->graph = running;
        run(job, fetches_differ ? i : 1, 1);
    }
    return judge(job, 0);
}

TEST(copying_one_graphs_values_into_another_is_clean_but_a_leak_into_it_is_not)
{
    script *job = script_start();
    ck_assert_uint_eq(fill_idle_graph(job, true)->findings.count, 0);
    script_free(job);
    job = script_start();
    ck_assert_int_eq(finding_on(fill_idle_graph(job, false), SUSPECT)->kind, KIND_GROWTH);
    script_free(job);
}

TEST(lines_of_one_round_share_its_cost_and_the_costliest_comes_first)
{
    script *job = script_start();
    warm_up(job);
    for (int i = 0; i < 10; i++) {
        add(job, SUSPECT, "Const", 0, 4);
        for (int j = 0; j < 3; j++)
            add(job, OTHER, "Mul", job->train, 0);
        run(job, job->size, 1);
    }
    const finding *found = judge(job, 0)->findings.items;
    ck_assert_int_eq(found[0].location->line, OTHER);
    ck_assert_int_eq(found[0].lost_ns, 10 * PREPARE_NS * 3 / 4);
    ck_assert_int_eq(found[1].lost_ns, 10 * PREPARE_NS / 4);
    script_free(job);
}
