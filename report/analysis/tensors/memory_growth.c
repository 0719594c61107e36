/* Notes a process whose resident memory climbs all through its work, beyond what its tensors take.
 * Memory is sampled by the clock, so this is never more than a note. */
#include <sys/param.h>

#include "report/analysis/facts/thresholds.h"
#include "report/analysis/tensors/tensors.h"
#include "report/base/figures.h"

enum {
    MARKS =
        4, /* at the end of each quarter of the work. The first quarter is left to warming up. */
};

typedef struct mark {
    int64_t time_ns;
    int64_t tensor_bytes;
    int64_t resident_bytes;
} mark;

static void place_marks(store *capture, int64_t process, mark marks[MARKS])
{
    int64_t work = store_do(capture, "tensor_work", INTEGER(process));
    size_t next = 0;
    for (rows row = store_query(capture, "tensor_samples", INTEGER(process)); rows_next(&row);)
        if (next < MARKS && row_integer(&row, "work") >= work / MARKS * (int64_t)(next + 1))
            marks[next++] =
                (mark){row_integer(&row, "time_ns"), row_integer(&row, "high_bytes"), 0};
    for (rows row = store_query(capture, "memory", INTEGER(process)); rows_next(&row);)
        for (size_t i = 0; next == MARKS && i < MARKS; i++)
            if (row_integer(&row, "time_ns") <= marks[i].time_ns)
                marks[i].resident_bytes = row_integer(&row, "resident_bytes");
}

static int64_t unexplained(const mark *from, const mark *to)
{
    return to->resident_bytes - from->resident_bytes -
           MAX(to->tensor_bytes - from->tensor_bytes, 0);
}

/* Returns by how much it climbed, or 0. */
static int64_t steady_climb(const mark marks[MARKS])
{
    int64_t whole = unexplained(&marks[0], &marks[MARKS - 1]);
    for (size_t i = 1; i < MARKS; i++)
        if (marks[i - 1].resident_bytes == 0 ||
            unexplained(&marks[i - 1], &marks[i]) < whole / MARKS / 2)
            return 0;
    /* The allocator wastes memory in proportion to the tensors. */
    return whole >= MAX(MUCH_MEMORY, marks[MARKS - 1].tensor_bytes - marks[0].tensor_bytes) ? whole
                                                                                            : 0;
}

/* A growing graph takes memory of its own, and so does each compile. */
static bool is_explained(const analysis_context *context, const report *result, int64_t process,
                         int64_t since_ns)
{
    return count_errors(&result->findings) > 0 || store_do(context->capture, "count_births_since",
                                                           INTEGER(process), INTEGER(since_ns)) > 0;
}

void find_memory_growth(analysis_context *context, report *result)
{
    finding *note = NULL;
    for (rows row = store_query(context->capture, "tensor_peaks"); rows_next(&row);) {
        int64_t process = row_integer(&row, "process");
        mark marks[MARKS] = {0};
        place_marks(context->capture, process, marks);
        int64_t bytes = steady_climb(marks);
        if (bytes == 0 || is_explained(context, result, process, marks[0].time_ns))
            continue;
        if (note == NULL) {
            const char *runtime = pool_copy(&result->memory, row_text(&row, "runtime"));
            note = push(result->findings,
                        finding_at(&(site_view){0}, KIND_MEMORY_GROWTH, runtime, BYTES_UNIT));
            note->message = "the job's memory keeps climbing, and no tensor explains it";
            note->added = bytes;
            note->cause = pool_format(
                &result->memory,
                "it went from %s to %s over the last three quarters of the work, and %s of that is "
                "not tensors: it may be NumPy arrays, Python objects or a library's own memory",
                figure_bytes((double)marks[0].resident_bytes).text,
                figure_bytes((double)marks[MARKS - 1].resident_bytes).text,
                figure_bytes((double)bytes).text);
            note->fix = "find the line with a heap profiler: memray run --native your_script.py";
        }
        add_rank_of(&note->ranks, context, process);
    }
}
