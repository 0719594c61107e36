/* The rules for whole graphs, sessions and runs, on synthetic event streams. */
#include "tests/unit/analysis/script.h"
#include "tests/unit/unit.h"

enum {
    GRAPH_LINE = 20,
    SESSION_LINE = 21
};

static const int lengths[] = {3, 9, 10, 63, 64, 1000, 100000};

static script *graph_per_iteration(int iterations, int runs_each, int runs_after)
{
    script *job = script_start();
    run(job, job->train, 100);
    for (int i = 0; i < iterations; i++) {
        new_graph(job, GRAPH_LINE);
        new_session(job, SESSION_LINE);
        run(job, job->train, runs_each);
        close_session(job);
    }
    new_graph(job, MODEL_LINE);
    new_session(job, MODEL_LINE);
    run(job, job->train, runs_after);
    return job;
}

TEST_EACH(ten_graphs_that_are_barely_used_are_churn, lengths)
{
    script *job = graph_per_iteration(lengths[_i], 1, 2);
    const report *result = judge(job, 0);
    ck_assert_uint_eq(result->findings.count, lengths[_i] >= 10);
    each (found, result->findings) {
        ck_assert_int_eq(found->kind, KIND_CHURN);
        ck_assert_int_eq(found->location->line, GRAPH_LINE);
        ck_assert_int_eq(found->iterations, lengths[_i]);
        ck_assert_int_eq(found->added, lengths[_i]);
        ck_assert_int_eq(found->ops.items[0].count, lengths[_i]);
    }
    ck_assert_int_eq(result->verdict, lengths[_i] >= 10 ? VERDICT_BLOAT : VERDICT_CLEAN);
    script_free(job);
}

TEST(a_well_used_graph_per_trial_is_clean)
{
    script *job = graph_per_iteration(100, 6, 2);
    ck_assert_uint_eq(judge(job, 0)->findings.count, 0);
    script_free(job);
}

TEST(loading_weights_one_by_one_is_no_use_of_a_graph)
{
    script *job = script_start();
    for (int request = 0; request < 10; request++) {
        new_graph(job, GRAPH_LINE);
        new_session(job, SESSION_LINE);
        for (int i = 0; i < 8; i++)
            add(job, MODEL_LINE, "Assign", 0, 0);
        for (node fetch = 1; fetch <= job->size; fetch++)
            run(job, fetch, 1);
        close_session(job);
    }
    ck_assert_int_eq(finding_on(judge(job, 0), GRAPH_LINE)->kind, KIND_CHURN);
    script_free(job);
}

static const struct {
    uint64_t nodes, bytes;
    int runs;
    bool is_overhead;
} plans[] = {{256, 65536, 1000, true},
             {256, 65536, 999, false},
             {257, 4, 1000, false},
             {1, 65537, 1000, false},
             {0, 0, 1000, false}};

TEST_EACH(a_thousand_runs_of_a_small_plan_are_overhead, plans)
{
    script *job = script_start();
    job->plan_nodes = plans[_i].nodes;
    job->plan_bytes = plans[_i].bytes;
    run(job, job->train, plans[_i].runs);
    const report *result = judge(job, 0);
    ck_assert_uint_eq(result->findings.count, plans[_i].is_overhead);
    each (found, result->findings) {
        ck_assert_int_eq(found->kind, KIND_RUN_OVERHEAD);
        ck_assert_int_eq(found->lost_ns, INT64_C(1000) * GAP_NS);
        ck_assert_int_eq(found->last_latency_ns, EXECUTE_NS + PREPARE_NS / 1000);
    }
    script_free(job);
}

TEST(graphs_that_each_grow_are_not_also_churn)
{
    script *job = script_start();
    for (int trial = 0; trial < 12; trial++) {
        new_graph(job, GRAPH_LINE);
        new_session(job, SESSION_LINE);
        for (int i = 0; i < 20; i++)
            run(job, add(job, 30, "Softmax", job->train, 0), 1);
        close_session(job);
    }
    ck_assert_uint_eq(judge(job, 0)->findings.count, 1);
    ck_assert_int_eq(finding_on(&job->result, 30)->kind, KIND_GROWTH);
    script_free(job);
}

TEST(throwaway_graphs_during_set_up_are_churn_only_if_very_many)
{
    script *job = graph_per_iteration(63, 1, 1000);
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_CLEAN);
    script_free(job);
    job = graph_per_iteration(64, 1, 1000);
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_BLOAT);
    script_free(job);
}

TEST_EACH(a_session_per_iteration_is_a_note, lengths)
{
    script *job = script_start();
    run(job, job->train, 100);
    for (int i = 0; i < lengths[_i]; i++) {
        new_session(job, SESSION_LINE);
        run(job, job->train, 2);
        close_session(job);
    }
    const report *result = judge(job, 0);
    ck_assert_int_eq(result->verdict, VERDICT_CLEAN);
    ck_assert_int_eq(finding_on(result, SESSION_LINE)->kind, KIND_SESSION_USE);
    ck_assert_int_eq(finding_on(result, SESSION_LINE)->added, lengths[_i]);
    ck_assert_str_eq(finding_on(result, SESSION_LINE)->message,
                     "the same graph gets a new session each time");
    script_free(job);
}

TEST_TIMES(ten_open_sessions_pile_up_and_nine_do_not, 2)
{
    script *job = script_start();
    for (int i = 0; i < 9 + _i; i++)
        new_session(job, SESSION_LINE);
    run(job, job->train, 10);
    const report *result = judge(job, 0);
    ck_assert_uint_eq(result->findings.count, _i);
    each (found, result->findings)
        ck_assert_str_eq(found->message, "open sessions pile up");
    script_free(job);
}

TEST(a_graph_that_never_ran_is_inconclusive)
{
    script *job = script_start();
    const report *result = judge(job, 0);
    ck_assert_int_eq(result->verdict, VERDICT_INCONCLUSIVE);
    ck_assert_str_eq(result->reasons.items[0].code, "never-ran");
    script_free(job);
}
