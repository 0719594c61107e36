/* The rules for traces and compiles, on made-up jobs. */
#include "tests/unit/analysis/script.h"
#include "tests/unit/unit.h"

enum {
    STEP_LINE = 10,
    OTHER_LINE = 20,
    BUILD_NS = 70000
};

static script *start(void)
{
    script *job = script_start();
    job->graph = ++job->keys;
    job->size = 0;
    PLAY(job, GB_RECORD_GRAPH, gb_graph_record, "jax", "compiles", job->graph, 0, ++job->clock_ns);
    job->session = ++job->keys;
    PLAY(job, GB_RECORD_SESSION, gb_session_record, "", "", job->session, job->graph, 0,
         ++job->clock_ns);
    return job;
}

/* Each line has its own code. */
static node build_and_call(script *job, int line, gb_build_record what, int calls)
{
    what.graph = job->graph;
    what.position = job->size + 1;
    what.code = (uint64_t)line;
    what.time_ns = BUILD_NS;
    play(job, GB_RECORD_BUILD, &what, sizeof what, "", "");
    node built = add(job, line, "step", 0, 0);
    if (calls > 0)
        run(job, built, calls);
    return built;
}

static void train(script *job, int steps)
{
    build_and_call(job, OTHER_LINE, (gb_build_record){.cache = 1000}, steps);
}

typedef struct habit {
    const char *name;
    int before, repeats, calls, after; /* the outer two are steps of a healthy function */
    gb_build_record each;
    bool is_held;
    finding_kind expected; /* FINDING_KINDS for no finding */
} habit;

#define FUNCTION(what)             \
    {                              \
        .change = GB_CHANGE_##what \
    }
#define OP(...)                                                    \
    {                                                              \
        .change = GB_CHANGE_SHAPE, .role = GB_ROLE_OP, __VA_ARGS__ \
    }

static const habit habits[] = {
    {"a step number", 0, 30, 1, 0, FUNCTION(VALUE), false, KIND_GROWTH},
    {"a step number, three steps", 0, 3, 1, 0, FUNCTION(VALUE), false, KIND_GROWTH},
    {"a rate per epoch", 0, 15, 50, 0, FUNCTION(VALUE), false, KIND_GROWTH},
    {"unpadded, then a long phase", 0, 25, 1, 500, FUNCTION(SHAPE), false, KIND_GROWTH},
    {"buckets, sorted by length", 0, 12, 15, 0, FUNCTION(SHAPE), false, KIND_LATE},
    {"unpadded, a few calls each", 0, 12, 3, 0, FUNCTION(SHAPE), false, KIND_GROWTH},
    {"more data in each epoch", 0, 25, 15, 0, FUNCTION(SHAPE), false, KIND_GROWTH},
    {"three metrics at the end", 200, 3, 1, 0, FUNCTION(VALUE), false, KIND_LATE},
    {"three splits", 0, 3, 1, 0, FUNCTION(SHAPE), false, KIND_LATE},
    {"twelve layers, then training", 0, 12, 1, 300, FUNCTION(SHAPE), false, KIND_LATE},
    {"a function per call", 0, 25, 1, 0, FUNCTION(FUNCTION), false, KIND_CHURN},
    {"a function per call, kept", 0, 25, 1, 0, FUNCTION(FUNCTION), true, KIND_GROWTH},
    {"a function per trial", 0, 30, 100, 0, FUNCTION(FUNCTION), false, KIND_LATE},
    {"an ensemble", 0, 30, 100, 0, FUNCTION(FUNCTION), true, KIND_LATE},
    {"a dataset per epoch", 5, 100, 0, 0, FUNCTION(FUNCTION), false, FINDING_KINDS},
    {"datasets that pile up", 5, 20, 0, 0, FUNCTION(FUNCTION), true, KIND_GROWTH},
    {"an array that grows", 0, 24, 1, 0, OP(), false, KIND_GROWTH},
    {"weights that are converted", 0, 14, 1, 0, OP(), false, FINDING_KINDS},
    {"the same op again",
     0,
     14,
     1,
     0,
     {.change = GB_CHANGE_OTHER, .role = GB_ROLE_OP},
     false,
     KIND_GROWTH},
    {"each parameter's norm", 200, 24, 1, 0, OP(), false, FINDING_KINDS},
    {"an array that grows beside the steps", 10, 40, 1, 0, OP(), false, KIND_GROWTH},
    {"many layers, then a short training", 0, 24, 1, 10, OP(), false, FINDING_KINDS},
    {"one eager gradient", 0, 80, 1, 0, OP(.occasion = 1), false, FINDING_KINDS},
    {"housekeeping", 5, 100, 1, 0, {.role = GB_ROLE_INTERNAL}, true, FINDING_KINDS},
};

static script *play_habit(const habit *tried)
{
    script *job = start();
    if (tried->before > 0)
        train(job, tried->before);
    for (int i = 0; i < tried->repeats; i++) {
        gb_build_record what = tried->each;
        what.cache = what.change == GB_CHANGE_FUNCTION ? (uint64_t)i : 0;
        what.change = i > 0 ? what.change : GB_CHANGE_NONE;
        what.held = tried->is_held ? (uint64_t)i + 1 : 1;
        build_and_call(job, STEP_LINE, what, tried->calls);
    }
    if (tried->after > 0)
        train(job, tried->after);
    return job;
}

TEST_EACH(bloat_is_told_from_its_look_alikes, habits)
{
    const habit *tried = &habits[_i];
    script *job = play_habit(tried);
    const report *result = judge(job, 0);
    const finding *found = finding_on(result, STEP_LINE);
    finding_kind kind = found != NULL ? found->kind : FINDING_KINDS;
    ck_assert_msg(kind == tried->expected, "%s: kind %d", tried->name, kind);
    ck_assert_int_eq(result->verdict, kind <= KIND_CHURN ? VERDICT_BLOAT : VERDICT_CLEAN);
    ck_assert_ptr_null(finding_on(result, OTHER_LINE));
    script_free(job);
}

TEST(a_finding_has_the_counts_and_the_times)
{
    script *job = play_habit(&habits[2]);
    const report *result = judge(job, 0);
    const finding *found = finding_on(result, STEP_LINE);
    ck_assert_int_eq(result->totals.compiles, 15);
    ck_assert_int_eq(found->added, 15);
    ck_assert_int_eq(found->iterations, 15);
    ck_assert_int_eq(found->build_ns, INT64_C(15) * BUILD_NS);
    ck_assert_int_eq(found->lost_ns, INT64_C(14) * BUILD_NS);
    ck_assert_int_eq(found->call_ns, INT64_C(750) * EXECUTE_NS);
    script_free(job);
}

TEST(a_job_that_was_cut_short_needs_more_repeats)
{
    script *job = play_habit(&habits[2]);
    ck_assert_int_eq(judge(job, 1)->verdict, VERDICT_INCONCLUSIVE);
    script_free(job);
}

/* Buckets come up at random, so that the rare ones are late. */
TEST_TIMES(shape_buckets_settle, 20)
{
    enum {
        BUCKETS = 16
    };
    unsigned short seed[3] = {(unsigned short)_i, 5, 6};
    node built[BUCKETS] = {0};
    script *job = start();
    for (int step = 0; step < 300; step++) {
        node *bucket = &built[nrand48(seed) % BUCKETS];
        if (*bucket == 0)
            *bucket = build_and_call(job, STEP_LINE, (gb_build_record)FUNCTION(SHAPE), 0);
        run(job, *bucket, 1);
    }
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_CLEAN);
    script_free(job);
}

TEST(a_window_of_datasets_is_no_pile)
{
    script *job = start();
    train(job, 5);
    for (uint64_t i = 0; i < 13; i++) {
        gb_build_record what = {
            .cache = i, .change = GB_CHANGE_FUNCTION, .held = i < 7 ? i + 1 : 7};
        build_and_call(job, STEP_LINE, what, 0);
    }
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_CLEAN);
    script_free(job);
}

TEST(a_short_evaluation_shares_in_its_trial)
{
    script *job = start();
    for (uint64_t trial = 0; trial < 12; trial++) {
        gb_build_record what = {.cache = trial, .change = GB_CHANGE_FUNCTION, .held = trial + 1};
        build_and_call(job, OTHER_LINE, what, 40);
        build_and_call(job, STEP_LINE, what, 1);
    }
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_CLEAN);
    script_free(job);
}

TEST(each_trial_may_make_its_parameters_with_eager_ops)
{
    script *job = start();
    for (uint64_t trial = 0; trial < 12; trial++) {
        build_and_call(job, STEP_LINE, (gb_build_record)OP(), 1);
        build_and_call(job, OTHER_LINE, (gb_build_record){.cache = trial + 1}, 40);
    }
    ck_assert_int_eq(judge(job, 0)->verdict, VERDICT_CLEAN);
    script_free(job);
}

TEST(a_dropped_build_leaves_the_chart_of_live_units)
{
    script *job = start();
    job->asked.depth = DEPTH_RUNS;
    for (uint64_t i = 0; i < 30; i++) {
        job->clock_ns += 1000000;
        node built = build_and_call(job, STEP_LINE, (gb_build_record){.cache = i}, 1);
        PLAY(job, GB_RECORD_FATE, gb_fate_record, "", "", job->graph, built, ++job->clock_ns,
             GB_FATE_DROPPED);
    }
    int64_t most = 0;
    const series_list *layers = &judge(job, 0)->profile.over_time.live;
    each (layer, *layers)
        for (int i = 0;
             layer->location != NULL && layer->location->line == STEP_LINE && i < TIMELINE_POINTS;
             i++)
            most = layer->values[i] > most ? layer->values[i] : most;
    ck_assert_int_eq(most, 1);
    script_free(job);
}

TEST(reaching_the_recompile_limit_is_churn)
{
    script *job = start();
    node last = 0;
    for (int i = 0; i < 8; i++)
        last = build_and_call(job, STEP_LINE, (gb_build_record)FUNCTION(SHAPE), 20);
    PLAY(job, GB_RECORD_FATE, gb_fate_record, "", "", job->graph, last, 0, GB_FATE_LAST_ALLOWED);
    const finding *found = finding_on(judge(job, 1), STEP_LINE);
    ck_assert_int_eq(found->kind, KIND_CHURN);
    ck_assert_int_eq(found->added, 8);
    script_free(job);
}
