/* The input that all rules share: the capture, and what has been read from it so far. */
#ifndef REPORT_ANALYSIS_FACTS_CONTEXT_H
#define REPORT_ANALYSIS_FACTS_CONTEXT_H

#include "report/analysis/facts/history.h"
#include "report/analysis/facts/sites.h"
#include "report/gate/gate.h"

typedef struct process_rank {
    int64_t number;
    int64_t world_size; /* or 0 */
} process_rank;

typedef enum job_state {
    JOB_ENDED,
    JOB_CUT_SHORT,
    JOB_RUNNING,
    JOB_STATES
} job_state;

typedef struct analysis_context {
    store *capture;
    const gate *rules;
    history past;
    site_cache sites;
    bool has_ended; /* the job ran to its own end, so what it was still doing would not stop */
    job_state state;
    int64_t stop_site;         /* where --finalize ended it, or 0 */
    map gpu_ns_by_run;         /* set by time_gpu_work */
    TABLE(process_rank) ranks; /* by process, for those that have one */
} analysis_context;

/* Fills in `context->ranks`, and the report's own set of ranks. */
void read_ranks(analysis_context *context, report *result);

/* Returns the rank of the process, or UNKNOWN if it has none. */
int64_t rank_of(const analysis_context *context, int64_t process);

/* A rule calls this with a finding's `ranks`, for each process in which it found the fault. */
void add_rank_of(rank_set *set, const analysis_context *context, int64_t process);

/* Adds a reason that names the ranks which started and ran nothing. */
void doubt_idle_ranks(const analysis_context *context, report *result);

#endif
