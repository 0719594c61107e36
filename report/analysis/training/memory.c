/* Profiles the tensors of the process that had most: by line at their peak, and by step. */
#include <math.h>
#include <sys/param.h>

#include "report/analysis/profile/timeline.h"
#include "report/analysis/training/training.h"

static int by_bytes(const void *left_line, const void *right_line)
{
    const line_bytes *left = left_line, *right = right_line;
    int order = ORDER(right->bytes, left->bytes);
    return order != 0 ? order : frame_order(left->location, right->location);
}

/* Under a library's training loop, the blamed line would be the same for every tensor. */
static const frame *last_line_before_runtime(site_cache *sites, int64_t site)
{
    frames stack = site_look_up(sites, site).stack;
    each (one, stack)
        if (one->origin != ORIGIN_RUNTIME && one->source != NULL)
            return one;
    return site_location(sites, site);
}

static void sum_lines(analysis_context *context, training_profile *training)
{
    TABLE(line_bytes) lines = {0};
    for (rows row = store_query(context->capture, "sites_at_peak"); rows_next(&row);) {
        const frame *location =
            last_line_before_runtime(&context->sites, row_integer(&row, "site"));
        table_get(lines, frame_line_key(location), {location, 0})->bytes +=
            row_integer(&row, "bytes");
    }
    each (line, lines)
        push(training->lines_at_peak, *line);
    sort(training->lines_at_peak, by_bytes);
    table_free(lines);
}

/* A sample has the highest level since the one before it. A job with no runs goes by its work,
 * which each step has about as much of. */
static void chart_samples(store *capture, int64_t process, training_profile *training)
{
    int64_t runs = store_do(capture, "count_runs_of", INTEGER(process));
    int64_t end = runs > 0 ? runs : store_do(capture, "tensor_work", INTEGER(process));
    training->steps_sampled = runs > 0 ? runs : training->steps_charted;
    if (end <= 0 || training->steps_sampled <= 1)
        return;
    series *line = series_add(&training->tensor_bytes, "the most in use", NULL);
    double slices_each = TIMELINE_POINTS / (double)end, from = 0;
    for (rows row = store_query(capture, "tensor_samples", INTEGER(process)); rows_next(&row);) {
        double until = fmax(from, (double)row_integer(&row, runs > 0 ? "runs" : "work"));
        for (int i = (int)fmin(from * slices_each, TIMELINE_POINTS - 1);
             i < fmin((until + 1) * slices_each, TIMELINE_POINTS); i++)
            line->values[i] = MAX(line->values[i], row_integer(&row, "high_bytes"));
        from = until;
    }
}

void profile_peak(analysis_context *context, training_profile *training)
{
    rows row = store_query(context->capture, "tensor_peaks");
    if (!rows_next(&row))
        return;
    int64_t process = row_integer(&row, "process");
    training->peak_bytes = row_integer(&row, "bytes");
    rows_close(&row);
    sum_lines(context, training);
    chart_samples(context->capture, process, training);
}
