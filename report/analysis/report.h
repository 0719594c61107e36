/* What the analysis concludes from a capture, and all that a renderer may know. */
#ifndef REPORT_ANALYSIS_REPORT_H
#define REPORT_ANALYSIS_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "report/base/memory.h"

/* Numbers that are not known have this value, except lines, which are 0. Strings are NULL. */
#define UNKNOWN INT64_C(-1)

typedef enum frame_origin {
    ORIGIN_USER,
    ORIGIN_PACKAGE,
    ORIGIN_RUNTIME
} frame_origin;

typedef struct frame {
    frame_origin origin;
    const char *file;
    int64_t line;
    const char *function;
    const char *source; /* the line's text */
    const char *module; /* these two locate a native frame that has no line */
    int64_t offset;
} frame;

typedef struct related_frame {
    const char *role;
    const frame *place;
} related_frame;

typedef struct op_count {
    const char *op;
    int64_t count;
} op_count;

typedef ARRAY(op_count) op_counts;
typedef ARRAY(frame) frames;

typedef enum finding_kind {
    KIND_GROWTH,
    KIND_CHURN,
    KIND_SESSION_USE,
    KIND_LATE
} finding_kind;

typedef struct finding {
    char id[9];
    finding_kind kind;
    const char *message;
    const char *runtime;
    const char *unit;

    const frame *place; /* the blamed frame: one of the stack */
    const frame *loop;  /* NULL if no loop is known around it */
    frames stack;       /* innermost first */
    ARRAY(related_frame) related;

    int64_t added;
    int64_t bytes;
    op_counts ops; /* the most frequent first */
    int64_t iterations;
    double per_iteration;
    int64_t size_before; /* of the graph that it grew most, when the line began and at the end */
    int64_t size_after;
    int64_t iterations_to_limit;

    int64_t lost_ns;
    int64_t first_latency_ns; /* of the runs that paid for the additions, early and late */
    int64_t last_latency_ns;

    const char *cause;
    const char *fix;
    const char *hint;
} finding;

typedef struct reason {
    const char *code;
    const char *message;
} reason;

typedef enum verdict {
    VERDICT_CLEAN,
    VERDICT_BLOAT,
    VERDICT_INCONCLUSIVE
} verdict;

typedef struct job_summary {
    ARRAY(const char *) command;
    const char *directory;
    int64_t exit_status; /* 128 + signal if it was killed */
    int64_t signal;
    int64_t duration_ns;
    bool is_complete;
} job_summary;

typedef struct totals {
    int64_t runs;
    int64_t run_ns;
    int64_t nodes;
    int64_t traces;
    int64_t compiles;
    int64_t autograd_nodes;
    int64_t dropped_events;
} totals;

typedef struct report {
    verdict verdict;
    ARRAY(reason) reasons; /* why it cannot be called clean, whatever the findings */
    job_summary job;
    totals totals;
    ARRAY(finding) findings; /* errors first, the costliest first */
    pool memory;
} report;

bool finding_is_error(const finding *found);
const char *finding_kind_name(finding_kind kind);
const char *verdict_name(verdict outcome);

/* Equal for frames at the same line, or at the same address where there is no line. */
uint64_t frame_line_key(const frame *place);

void op_counts_add(op_counts *ops, const char *op, int64_t count);

void report_free(report *result);

#endif
