/* The profile, and every renderer under the sanitizers. */
#include "report/render/render.h"
#include "tests/unit/analysis/script.h"
#include "tests/unit/unit.h"

static size_t rendered_size(renderer *render, const report *result)
{
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    render(result, &(render_target){memory, true});
    fclose(memory);
    free(text);
    return size;
}

static int64_t live_at(const timeline *span, int slice)
{
    int64_t sum = 0;
    each (layer, span->live)
        sum += layer->values[slice];
    return sum;
}

TEST(one_slow_run_and_one_short_lived_graph_survive_the_thinning)
{
    script *job = script_start();
    job->asked.depth = DEPTH_RUNS;
    uint64_t model = job->graph, session = job->session;
    run(job, job->train, 100000);
    job->execute_ns = INT64_C(7) * EXECUTE_NS;
    run(job, job->train, 1);
    job->execute_ns = EXECUTE_NS;
    new_graph(job, 5);
    for (int i = 0; i < 49; i++)
        add(job, 6, "Const", 0, 0);
    close_graph(job);
    job->graph = model;
    job->session = session;
    run(job, 1, 100000);

    const profile *figures = &judge(job, 0)->profile;
    int slow_slices = 0, large_slices = 0, slow_samples = 0;
    for (int i = 0; i < TIMELINE_POINTS; i++) {
        slow_slices += figures->over_time.execute.items[0].values[i] == INT64_C(7) * EXECUTE_NS;
        large_slices += live_at(&figures->over_time, i) == 51;
    }
    each (sample, figures->samples)
        slow_samples += sample->execute_ns > EXECUTE_NS;
    ck_assert_int_eq(slow_slices, 1);
    ck_assert_int_ge(large_slices, 1);
    ck_assert_int_le(large_slices, 2);
    ck_assert_int_eq(slow_samples, 1);
    ck_assert_uint_le(figures->samples.count, 100000);
    script_free(job);
}

TEST(percentiles_are_by_nearest_rank)
{
    script *job = script_start();
    job->asked.depth = DEPTH_RUNS;
    for (job->execute_ns = 200; job->execute_ns > 0; job->execute_ns--)
        run(job, job->train, 1);
    const signature_profile *row = judge(job, 0)->profile.signatures.items;
    ck_assert_int_eq(row->runs, 200);
    ck_assert_int_eq(row->total_ns, 200 * 201 / 2 + PREPARE_NS);
    ck_assert_int_eq(row->median_ns, 100);
    ck_assert_int_eq(row->p99_ns, 198);
    script_free(job);
}

TEST(the_page_and_the_comment_stay_small_however_much_is_wrong)
{
    script *job = script_start();
    job->asked.depth = DEPTH_RUNS;
    gate strict = default_gate; /* since notes would be folded into one */
    strict.is_strict = true;
    job->asked.gate = &strict;
    char op[400] = "";
    memset(op, '"', sizeof op - 1);
    for (int i = 0; i < 3; i++) {
        for (int line = 2; line < 2000; line++) {
            op[0] = (char)('A' + line % 26);
            op[1] = (char)('A' + line / 26 % 26);
            run(job, add(job, line, op, 0, 0), 1);
            if (line == 1999)
                run(job, job->train, 1);
        }
    }
    const report *result = judge(job, 0);
    ck_assert_uint_gt(result->findings.count, 1000);
    ck_assert_uint_lt(rendered_size(render_html, result), 1000000);
    ck_assert_uint_lt(rendered_size(render_markdown, result), 65536);
    renderer *others[] = {render_text,  render_json,  render_sarif,
                          render_junit, render_trace, render_baseline};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert_uint_gt(rendered_size(others[i], result), 100);
    script_free(job);
}
