/* The report: what the analysis concludes from a capture, and all that a renderer may know. */
#ifndef REPORT_MODEL_REPORT_H
#define REPORT_MODEL_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "report/model/gpu_profile.h"
#include "report/model/profile.h"
#include "report/model/rank_set.h"
#include "report/model/training_profile.h"

#define AUTOGRAD_UNIT "autograd-nodes"
#define BYTES_UNIT "bytes"

typedef struct related_frame {
    const char *role;
    const frame *location;
    int64_t added; /* for a budget: how much this line adds to the graph, or to its growth */
} related_frame;

typedef struct op_count {
    const char *op;
    int64_t count;
} op_count;

typedef ARRAY(op_count) op_counts;

/* A range of time in one process. Zero-initialised, it is empty. */
typedef struct time_range {
    int64_t process;
    int64_t begin_ns;
    int64_t end_ns;
} time_range;

/* The kinds of finding. Notes are shown in this order. */
typedef enum finding_kind {
    KIND_GROWTH,
    KIND_CHURN,
    KIND_BUDGET,
    KIND_OUT_OF_MEMORY,
    KIND_KEPT_TENSORS,
    KIND_MEMORY_GROWTH,
    KIND_OUTSIDE_LOOP,
    KIND_SESSION_USE,
    KIND_RUN_OVERHEAD,
    KIND_GRAPH_BREAK,
    KIND_LATE,
    FINDING_KINDS
} finding_kind;

/* What keeps a finding's tensors. */
typedef struct finding_holder {
    const char *path; /* from a name in the program. NULL if there is no holder. */
    const char *type;
    int64_t items;
} finding_holder;

typedef struct finding {
    char id[9];
    finding_kind kind;
    bool is_error;
    bool stopped_job;          /* --finalize ended the job here */
    bool is_harmless;          /* a note whose `fix` says that none is needed */
    const char *suppressed_by; /* a pattern of the ignore file, or NULL */
    const char *message;
    const char *runtime;
    const char *unit;

    const frame *location; /* the blamed frame: one of the stack */
    const frame *loop;     /* NULL if no loop is known around it */
    frames stack;          /* innermost first */
    ARRAY(related_frame) related;
    rank_set ranks; /* the ranks that it affects; empty with no launcher */

    /* The lines that an earlier release blamed for it. Ignore files may still name them. */
    ARRAY(const frame *) former_locations;

    finding_holder holder;
    int64_t kept_bytes; /* of tensor storage, none of which another finding counts */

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
    int64_t build_ns; /* spent on the line's traces or compiles, and in their calls */
    int64_t call_ns;
    time_range during;      /* from its first iteration to its last */
    int64_t gpu_watched_ns; /* how much of `during` the GPU was watched, and was idle */
    int64_t gpu_idle_ns;

    const char *cause;
    const char *cause_code; /* one of docs/reference/causes.md, or NULL */
    uint64_t cause_key;     /* notes that share it are shown as one; 0 if it stands alone */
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

typedef ARRAY(rank_set) worlds;

typedef struct job_summary {
    ARRAY(const char *) command;
    const char *directory;
    int64_t exit_status; /* 128 + signal if it was killed */
    int64_t signal;
    int64_t duration_ns;
    bool is_complete;
    bool was_stopped;  /* by --finalize */
    int64_t start_key; /* with `began_s`, identifies the job */
    int64_t began_s;   /* by its host's clock, since 1970 */
    int64_t ended_s;

    rank_set ranks;
    worlds worlds;            /* the same ranks, in a set for each world size */
    bool is_launched_by_host; /* its launcher starts only the ranks of its own host */
} job_summary;

typedef struct totals {
    int64_t runs;
    int64_t run_ns;
    int64_t build_ns;
    int64_t nodes;
    int64_t traces;
    int64_t compiles;
    int64_t autograd_nodes;
    int64_t peak_tensor_bytes; /* of the process that had most, or 0 if none were counted */
    int64_t dropped_events;
} totals;

typedef struct graph_line {
    const frame *location;
    int64_t site;
    int64_t count;
} graph_line;

/* The largest graph of one unit, which budgets are checked against. Suppressed growth is left out,
 * of `size` too. */
typedef struct largest_graph {
    const char *unit;
    const char *runtime;
    int64_t size;
    ARRAY(graph_line) lines;
} largest_graph;

typedef ARRAY(finding) findings;

typedef struct report {
    verdict verdict;
    ARRAY(reason) reasons;        /* why it cannot be called clean, whatever the findings */
    ARRAY(const char *) warnings; /* about the gate's own files, and the choice of captures */
    job_summary job;
    totals totals;
    ARRAY(const char *) runtimes; /* those that were seen at work */
    findings findings;            /* errors first, the costliest first */
    findings suppressed;
    findings folded;              /* notes that another finding stands for. No format has them. */
    ARRAY(largest_graph) largest; /* one for each unit */
    profile profile;
    training_profile training;
    gpu_profile gpu;
    pool memory;
} report;

const char *finding_kind_name(finding_kind kind);

/* Returns a sentence that says what the kind means. */
const char *finding_kind_meaning(finding_kind kind);

/* Returns a few sentences that follow its meaning: why it matters, and what to do in general. */
const char *finding_kind_help(finding_kind kind);

const char *verdict_name(verdict outcome);
size_t count_errors(const findings *list);

/* Returns the verdict that the report's findings and reasons add up to. */
verdict verdict_of(const report *result);

/* Adds a copy of the name to the report's runtimes, unless it is there. */
void report_add_runtime(report *result, const char *runtime);

void op_counts_add(op_counts *ops, const char *op, int64_t count);

/* Extends the range to include `time_ns`, unless the range is in another process. */
void time_range_extend(time_range *during, int64_t process, int64_t time_ns);

void finding_free(finding *found);
void report_free(report *result);

#endif
