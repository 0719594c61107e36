/* Sums and charts the parts of a job's steps. */
#include <math.h>
#include <sys/param.h>

#include "report/analysis/profile/timeline.h"
#include "report/analysis/training/training.h"
#include "report/base/strings.h"

enum {
    LEAST_STEPS_FOR_A_TREND = 20,
    LEAST_SLOWDOWN_NS = 1000 * 1000, /* for one step */
    WARM_UP = TIMELINE_POINTS / 20,  /* slices */
    COMPARED = TIMELINE_POINTS / 5,
};

/* A part has become slower if it takes this many times as long, and has added this share to the
 * whole step. */
static const double SLOWER_BY = 2, SHARE_OF_STEP = 0.25;

typedef struct stepping_thread {
    int64_t steps;
    bool counts_passes;
} stepping_thread;

/* Spreads blocks of steps over the slices of the chart. */
typedef struct chart {
    double slices[STEP_PARTS][TIMELINE_POINTS];
    double unplaced_ns[STEP_PARTS]; /* of a step that has not ended yet */
    int64_t reached;                /* steps */
} chart;

static uint64_t thread_key(rows *row)
{
    return key_pair((uint64_t)row_integer(row, "process"), (uint64_t)row_integer(row, "thread"));
}

static void chart_block(chart *drawn, const int64_t time_ns[STEP_PARTS], int64_t steps,
                        int64_t all_steps)
{
    for (step_part part = 0; part < STEP_PARTS; part++)
        drawn->unplaced_ns[part] += (double)time_ns[part];
    if (steps <= 0 || steps > all_steps - drawn->reached)
        return;
    double begin = TIMELINE_POINTS * (double)drawn->reached / (double)all_steps;
    double end = TIMELINE_POINTS * (double)(drawn->reached += steps) / (double)all_steps;
    for (step_part part = 0; part < STEP_PARTS; part++) {
        for (int i = (int)begin; i < end && i < TIMELINE_POINTS; i++)
            drawn->slices[part][i] +=
                (fmin(end, i + 1) - fmax(begin, i)) * drawn->unplaced_ns[part] / (double)steps;
        drawn->unplaced_ns[part] = 0;
    }
}

static int64_t median_from(const series *line, size_t first)
{
    int64_t values[COMPARED];
    memcpy(values, line->values + first, sizeof values);
    qsort(values, COMPARED, sizeof *values, order_integers);
    return values[COMPARED / 2];
}

static void find_slowdowns(training_profile *training)
{
    int64_t early[STEP_PARTS];
    for (step_part part = 0; part < STEP_PARTS; part++)
        early[part] = median_from(&training->parts.items[part], WARM_UP);
    for (step_part part = 0; part < STEP_PARTS; part++) {
        int64_t late = median_from(&training->parts.items[part], TIMELINE_POINTS - COMPARED);
        if ((double)late > SLOWER_BY * (double)early[part] &&
            late - early[part] > LEAST_SLOWDOWN_NS &&
            (double)(late - early[part]) > SHARE_OF_STEP * (double)sum_of_parts(early))
            training->slowdowns[part] = (slowdown){early[part], late};
    }
}

static void finish_chart(const chart *drawn, training_profile *training)
{
    for (step_part part = 0; part < STEP_PARTS; part++) {
        series *layer = series_add(&training->parts, step_part_name(part), NULL);
        for (size_t i = 0; i < TIMELINE_POINTS; i++)
            layer->values[i] = llround(drawn->slices[part][i]);
    }
    if (training->steps_charted >= LEAST_STEPS_FOR_A_TREND)
        find_slowdowns(training);
}

/* The GPU's work belongs to the part that its process had entered last when it was launched. */
static void join_gpu_work(store *capture, step_totals *sums)
{
    TABLE(struct stay {
        step_part part;
        int64_t end_ns;
    })
    latest = {0};
    for (rows row = store_query(capture, "spans_and_launches"); rows_next(&row);) {
        int64_t process = row_integer(&row, "process"), ns = row_integer(&row, "ns");
        step_part part = 0;
        while (part < PART_OTHER && !equals(row_text(&row, "part"), step_part_name(part)))
            part++;
        const struct stay *stay = table_find(latest, process);
        if (row_has(&row, "part"))
            *table_get(latest, process, {0}) = (struct stay){part, ns};
        else if (stay != NULL)
            sums->gpu_ns[row_integer(&row, "at_ns") <= stay->end_ns ? stay->part : PART_OTHER] +=
                ns;
    }
    table_free(latest);
}

void profile_steps(store *capture, training_profile *training)
{
    static const char *const columns[STEP_PARTS] = {"data_ns", "forward_ns", "backward_ns",
                                                    "optimizer_ns", "other_ns"};
    TABLE(stepping_thread) threads = {0};
    for (rows row = store_query(capture, "stepping_threads"); rows_next(&row);)
        table_get(threads, thread_key(&row),
                  {row_integer(&row, "steps"), row_integer(&row, "passes") > 0});
    chart *drawn = allocate(sizeof *drawn);
    for (rows row = store_query(capture, "step_blocks"); rows_next(&row);) {
        const stepping_thread *thread = table_find(threads, thread_key(&row));
        if (thread == NULL)
            continue;
        int64_t steps = row_integer(&row, thread->counts_passes ? "passes" : "calls");
        int64_t time_ns[STEP_PARTS];
        for (step_part part = 0; part < STEP_PARTS; part++)
            training->steps.time_ns[part] += time_ns[part] = row_integer(&row, columns[part]);
        training->steps.count += steps;
        training->steps_measured += row_integer(&row, "has_costs") != 0 ? steps : 0;
        if (thread == threads.items) /* the busiest */
            chart_block(drawn, time_ns, steps, training->steps_charted = thread->steps);
    }
    training->steps_measured = MAX(training->steps_measured, 1);
    if (training->steps_charted > 0) {
        finish_chart(drawn, training);
        join_gpu_work(capture, &training->steps);
    }
    free(drawn);
    table_free(threads);
}
