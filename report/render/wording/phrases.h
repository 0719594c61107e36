/* The words that all formats share. They hold the user's text as it is: each format escapes them.
 */
#ifndef REPORT_RENDER_WORDING_PHRASES_H
#define REPORT_RENDER_WORDING_PHRASES_H

#include "report/model/comparison.h"

/* Owns the phrases made with it. Free its `memory`. */
typedef struct phrase_context {
    const report *result;
    pool memory;
} phrase_context;

/* Formats a phrase, where `book` is the phrasebook at hand. */
#define PHRASE(...) pool_format(&words->memory, __VA_ARGS__)

const char *phrase_severity(const finding *found);

/* "train.py:22", and "train.py:22 in main". Paths are given from the job's directory. */
const char *phrase_location(phrase_context *words, const frame *location);
const char *phrase_frame(phrase_context *words, const frame *location);

/* `lead` and "ranks 0-2, 5 of 8", or nothing where there is no other rank to tell them from. */
const char *phrase_ranks(phrase_context *words, const char *lead, const rank_set *ranks);

/* "graph grows in the loop at train.py:21", and on which ranks. */
const char *phrase_title(phrase_context *words, const finding *found);

/* The loop to show with the finding, or NULL. */
const frame *shown_loop(const finding *found);

typedef struct unit_total {
    const char *name;
    const char *title;
    int64_t count;
} unit_total;

typedef ARRAY(unit_total) unit_totals;

/* The units that the job made any of, or else nodes. */
unit_totals units_of(phrase_context *words);

/* "1 error, 0 notes; 304 nodes, 162 runs" */
const char *phrase_summary(phrase_context *words);

/* "busy for 12 ms of 1.4 s (0.9%); 300 kernels, ...", for a report whose GPU was asked for. */
const char *phrase_gpu(phrase_context *words);

/* Its name, or its line. */
const char *phrase_share(phrase_context *words, const gpu_share *share);

/* Its id, and any rank: "4242, rank 3". */
const char *phrase_process(phrase_context *words, const process_profile *process);

const char *phrase_command(phrase_context *words);

/* "64 -> 304 (+240)", and the mean latency as "4.1 ms -> 9.8 ms". Empty where both sides lack it.
 */
const char *phrase_count_change(phrase_context *words, int64_t before, int64_t after);
const char *phrase_latency_change(phrase_context *words, const line_change *change);

/* What to bear in mind when reading a comparison, or NULL. */
const char *phrase_caveat(const comparison *changes);

#endif
