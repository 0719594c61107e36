#include "probes/recorder/finalize.h"

#include "probes/base/handles.h"
#include "probes/recorder/job.h"
#include "probes/spool/job_config.h"

/* From a graph's key to one more than its runs. Racing runs may count as one, which only delays. */
static gb_handles graphs;

static uint64_t allowed_runs(void)
{
    return gb_job_settings()->final_after_runs;
}

void gb_finalize_open(uint64_t graph)
{
    if (allowed_runs() > 0)
        gb_handles_put(&graphs, (void *)graph, (void *)1);
}

void gb_finalize_count_run(uint64_t graph)
{
    uintptr_t counted = allowed_runs() > 0 ? (uintptr_t)gb_handles_get(&graphs, (void *)graph) : 0;
    if (counted > 0 && counted <= allowed_runs())
        gb_handles_put(&graphs, (void *)graph, (void *)(counted + 1));
}

void gb_finalize_close(uint64_t graph)
{
    if (allowed_runs() > 0)
        gb_handles_take(&graphs, (void *)graph);
}

bool gb_is_final(uint64_t graph)
{
    return allowed_runs() > 0 && (uintptr_t)gb_handles_get(&graphs, (void *)graph) > allowed_runs();
}
