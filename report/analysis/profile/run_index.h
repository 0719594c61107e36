/* Finds the run that was in progress at a given time, as when GPU work was launched. */
#ifndef REPORT_ANALYSIS_PROFILE_RUN_INDEX_H
#define REPORT_ANALYSIS_PROFILE_RUN_INDEX_H

#include "report/base/table.h"
#include "report/store/store.h"

typedef struct run_index {
    TABLE(struct thread_runs) threads;
} run_index;

void run_index_load(run_index *index, store *capture);

/* The id of the thread's innermost run at `time_ns`, or 0. A thread that never runs anything, or
 * thread 0, is taken for a worker of whichever thread of its process is in a run then. */
int64_t run_index_find(const run_index *index, int64_t process, int64_t thread, int64_t time_ns);

void run_index_free(run_index *index);

#endif
