/* The wording that all formats share. A phrase holds the user's text as it is, and each format
 * escapes it. */
#ifndef REPORT_RENDER_WORDING_PHRASES_H
#define REPORT_RENDER_WORDING_PHRASES_H

#include "report/model/comparison.h"

/* The report that phrases are about, and the pool that owns them. Free `memory` when done. */
typedef struct phrase_context {
    const report *result;
    pool memory;
} phrase_context;

/* Formats a phrase. It needs a phrase_context called `words` in scope. */
#define PHRASE(...) pool_format(&words->memory, __VA_ARGS__)

const char *phrase_severity(const finding *found);

/* These return "train.py:22" and "train.py:22 in main". Paths are relative to the job's
 * directory. */
const char *phrase_location(phrase_context *words, const frame *location);
const char *phrase_frame(phrase_context *words, const frame *location);

/* Returns `lead` followed by "ranks 0-2, 5 of 8", or an empty string for a job with one rank or
 * none. */
const char *phrase_ranks(phrase_context *words, const char *lead, const rank_set *ranks);

/* Returns "graph grows in the loop at train.py:21", followed by any ranks. */
const char *phrase_title(phrase_context *words, const finding *found);

/* The loop to show with the finding, or NULL. */
const frame *shown_loop(const finding *found);

typedef struct unit_total {
    const char *name;
    const char *title;
    int64_t count;
} unit_total;

typedef ARRAY(unit_total) unit_totals;

/* Returns the totals of the units that the job made. A job that made none has zero nodes. */
unit_totals units_of(phrase_context *words);

/* "1 error, 0 notes; 304 nodes, 162 runs in TensorFlow" */
const char *phrase_summary(phrase_context *words);

/* "busy for 12 ms of 1.4 s (0.9%); 300 kernels, ...", for a report whose GPU was asked for. */
const char *phrase_gpu(phrase_context *words);

/* Returns the share's name, or else its line. */
const char *phrase_share(phrase_context *words, const gpu_share *share);

/* Returns the process's id and any rank, as in "4242, rank 3". */
const char *phrase_process(phrase_context *words, const process_profile *process);

const char *phrase_command(phrase_context *words);

/* "64 -> 304 (+240)", and the mean latency as "4.1 ms -> 9.8 ms". Empty where both sides lack it.
 */
const char *phrase_count_change(phrase_context *words, int64_t before, int64_t after);
const char *phrase_latency_change(phrase_context *words, const line_change *change);

/* Returns a warning that one of the two captures is inconclusive, or NULL. */
const char *phrase_caveat(const comparison *changes);

#endif
