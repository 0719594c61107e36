/* The steps of the analysis, in their order. */
#ifndef REPORT_ANALYSIS_RULES_H
#define REPORT_ANALYSIS_RULES_H

#include "report/analysis/facts/history.h"
#include "report/analysis/facts/sites.h"
#include "report/gate/gate.h"

typedef struct process_rank {
    int64_t number;
    int64_t world_size; /* or 0 */
} process_rank;

typedef struct evidence {
    store *capture;
    const gate *rules;
    history past;
    site_cache sites;
    bool has_ended;    /* the job ran to its own end, so what it was still doing would not stop */
    int64_t stop_site; /* where --finalize ended it, or 0 */
    map gpu_ns_by_run; /* set by time_gpu_work */
    TABLE(process_rank) ranks; /* by process, for those that have one */
} evidence;

/* Adds a trail to the history for each site that made autograd nodes. */
void read_autograd_nodes(evidence *known);

void read_ranks(evidence *known, report *result);

/* Returns UNKNOWN if the process has none. */
int64_t rank_of(const evidence *known, int64_t process);

/* A rule calls this with a finding's `ranks`, for each process in which it found it. */
void add_rank_of(rank_set *set, const evidence *known, int64_t process);

/* Adds a reason that names the ranks which started and ran nothing. */
void doubt_idle_ranks(const evidence *known, report *result);

/* Each of these adds its findings to the report, one per line, in any order. */
void find_additions(evidence *known, report *result); /* `growth` and `late` */
void find_churn(evidence *known, report *result);
void find_rebuilding(evidence *known, report *result);  /* those three, for traces and compiles */
void find_kept_graphs(evidence *known, report *result); /* `growth` of autograd nodes */
void find_session_use(evidence *known, report *result);
void find_run_overhead(evidence *known, report *result);
void find_outside_loop(evidence *known, report *result);

/* Gives an id to each finding that has none. */
void identify_findings(report *result);

/* Moves what the ignore file names to `suppressed`, and warns of patterns that name nothing. */
void suppress_findings(const ignore_file *ignored, report *result);

/* Measures the largest graphs, and adds a finding for each budget that one breaks. */
void check_budgets(evidence *known, report *result);

/* Gives the findings their order, their hints and their references to each other. */
void arrange_findings(report *result);

/* These fill in the GPU's profile. The first takes no time, and the last needs work to time. */
void judge_gpu_view(evidence *known, report *result);
void total_gpu_work(evidence *known, report *result);
void time_gpu_work(evidence *known, report *result);

/* These fill in the profile. Only the second takes time in proportion to the runs. */
void profile_lines(evidence *known, report *result);
void profile_runs(evidence *known, report *result);

/* These put the tables in their order. */
void sort_profile(profile *figures);
void sort_gpu_profile(gpu_profile *gpu);

#endif
