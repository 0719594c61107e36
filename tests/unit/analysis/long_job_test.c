/* Blocks of runs and packs of births, against the same job with a row for everything. */
#include "report/render/render.h"
#include "report/store/latency.h"
#include "tests/unit/analysis/script.h"
#include "tests/unit/unit.h"

enum {
    STEPS = 3000,
    KEPT_WHOLE = 50,
    SLOWEST_NS = 900 * 1000
};

static void set_limits(script *job, int64_t kept_whole)
{
    job->rows.runs.kept_whole = job->rows.births.kept_whole = kept_whole;
}

/* A new collector knows only what the last one committed. */
static void replace_collector(script *job, int64_t kept_whole)
{
    ingester_save(&job->rows);
    ingester_free(&job->rows);
    ingester_init(&job->rows, job->capture, 0, "/nowhere");
    set_limits(job, kept_whole);
}

static void take_step(script *job, int choice, node evaluation, int64_t kept_whole)
{
    if (choice < 60) {
        run(job, choice < 50 ? job->train : evaluation, 1 + choice % 5);
    } else if (choice < 90) {
        node added = add(job, 10 + choice % 3, choice % 2 ? "Const" : "Add", job->size / 2,
                         (uint64_t)choice << choice % 32);
        if (choice < 75)
            run(job, added, 1);
        if (choice == 89 && added % 2 == 0)
            PLAY(job, GB_RECORD_OP_TIME, gb_op_time_record, "", "", job->graph, added, 1, added);
    } else if (choice < 95) {
        job->thread = 1 + (uint32_t)choice % 3;
    } else if (choice < 99) {
        ingester_save(&job->rows);
    } else {
        replace_collector(job, kept_whole);
    }
}

static script *play_job(unsigned seed, int64_t kept_whole)
{
    script *job = script_start();
    job->asked.depth = DEPTH_RUNS;
    job->plan_nodes = 1;
    set_limits(job, kept_whole);
    node evaluation = add(job, 2, "Evaluate", 0, 0);
    for (int step = 0; step < STEPS; step++) {
        job->execute_ns = 1000 + rand_r(&seed) % 50000;
        job->clock_ns += 100000;
        take_step(job, rand_r(&seed) % 100, evaluation, kept_whole);
        if (step == STEPS / 2) {
            run(job, job->train, 1);
            job->execute_ns = SLOWEST_NS;
            run(job, job->train, 1);
        }
    }
    judge(job, 0);
    return job;
}

static char *as_json(const report *result)
{
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    render_json(result, &(render_target){memory, false});
    fclose(memory);
    return text;
}

static void expect_near(int64_t rounded, int64_t exact)
{
    ck_assert_int_le(llabs(rounded - exact) * 1000, exact * 8);
}

static void expect_same_profile(const profile *summed, const profile *whole)
{
    ck_assert_mem_eq(summed->histogram, whole->histogram, sizeof whole->histogram);
    ck_assert_uint_eq(summed->signatures.count, whole->signatures.count);
    each (exact, whole->signatures) {
        const signature_profile *row = &summed->signatures.items[exact - whole->signatures.items];
        ck_assert_int_eq(row->runs, exact->runs);
        ck_assert_int_eq(row->total_ns, exact->total_ns);
        expect_near(row->median_ns, exact->median_ns);
        expect_near(row->p99_ns, exact->p99_ns);
    }
    each (exact, whole->lines)
        ck_assert_int_eq(summed->lines.items[exact - whole->lines.items].executed.time_ns,
                         exact->executed.time_ns);
    each (exact, whole->over_time.live)
        ck_assert_mem_eq(summed->over_time.live.items[exact - whole->over_time.live.items].values,
                         exact->values, sizeof exact->values);
    int spikes = 0;
    for (int i = 0; i < TIMELINE_POINTS; i++) {
        int64_t shown = summed->over_time.execute.items[0].values[i];
        int64_t exact = whole->over_time.execute.items[0].values[i];
        ck_assert_int_le(shown, exact);
        spikes += shown == SLOWEST_NS;
    }
    each (sample, summed->samples)
        spikes += sample->execute_ns == SLOWEST_NS;
    ck_assert_int_eq(spikes, 2);
}

TEST_TIMES(summing_and_new_collectors_change_no_finding_count_or_total, 4)
{
    script *whole = play_job((unsigned)_i, INT64_MAX), *summed = play_job((unsigned)_i, KEPT_WHOLE);
    ck_assert_int_eq(whole->result.verdict, VERDICT_BLOAT);
    ck_assert_uint_eq(whole->result.reasons.count, 0);
    ck_assert(whole->result.profile.has_op_times);
    ck_assert_uint_lt(2 * summed->result.profile.samples.count,
                      whole->result.profile.samples.count);
    ck_assert_int_lt(summed->rows.births.last_row, whole->rows.births.last_row / 2);

    char *expected = as_json(&whole->result), *actual = as_json(&summed->result);
    ck_assert_msg(strcmp(actual, expected) == 0, "the reports differ");
    expect_same_profile(&summed->result.profile, &whole->result.profile);
    free(expected);
    free(actual);
    script_free(whole);
    script_free(summed);
}

TEST(more_signatures_than_memory_holds_keep_their_totals)
{
    enum {
        SIGNATURES = 40000
    };
    script *job = script_start();
    set_limits(job, 0);
    for (int round = 0; round < 2; round++)
        for (node fetch = 1; fetch <= SIGNATURES; fetch++)
            run(job, fetch, 2);
    ck_assert_uint_lt(job->rows.runs.signatures.count, SIGNATURES);
    const totals *sums = &judge(job, 0)->totals;
    ck_assert_int_eq(sums->runs, INT64_C(4) * SIGNATURES);
    ck_assert_int_eq(sums->run_ns, (INT64_C(4) * EXECUTE_NS + PREPARE_NS) * SIGNATURES);
    script_free(job);
}

TEST(a_key_that_memory_has_forgotten_is_found_in_the_capture)
{
    script *job = script_start();
    key_table *keys = &job->rows.keys;
    keys_add(keys, 1, 1234, 77);
    for (uint64_t filler = 0; keys->rows.count < MOST_KEYS_IN_MEMORY; filler++)
        map_put(&keys->rows, filler, 1);
    keys_add(keys, 1, 5678, 88);
    ck_assert_uint_eq(keys->rows.count, 1);
    ck_assert_int_eq(keys_find(keys, 1, 1234), 77);
    ck_assert_int_eq(keys_find(keys, 2, 1234), 0);
    script_free(job);
}

TEST(rounding_is_within_its_bound_and_its_power_of_two)
{
    for (int64_t exact = 1; exact < INT64_C(1) << 50; exact += 1 + exact / 300) {
        int64_t rounded = latency_rounded(exact);
        expect_near(rounded, exact);
        ck_assert_int_eq(__builtin_clzll((uint64_t)rounded), __builtin_clzll((uint64_t)exact));
    }
}
