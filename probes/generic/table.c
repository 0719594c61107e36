/* The adapter for runtimes that instrument themselves: the table that graphbloat.h looks up. */
#include <string.h>

#include "probes/base/guest.h"
#include "probes/loader/modules.h"
#include "probes/recorder/block.h"
#include "probes/recorder/job.h"
#include "probes/recorder/recorder.h"
#include "probes/spool/phase.h"
#include "probes/stacks/site.h"

/* A runtime's name is a string in its own library, which tells its frames from the user's. */
static gb_site site_in(const gb_graph *graph)
{
    return gb_site_here(graph->runtime);
}

static void graph_open(gb_graph *graph)
{
    gb_record_graph_open(graph, site_in(graph));
}

static void node_added(const gb_graph *graph, const gb_node *node)
{
    gb_record_birth(graph, site_in(graph), node, NULL);
}

static void session_open(gb_session *session)
{
    gb_record_session_open(session, site_in(&session->graph));
}

static void run_end(const gb_run *run, const gb_plan *plan, uint64_t graph_size)
{
    uint64_t end_ns = gb_now_ns();
    const gb_graph *graph = &run->session->graph;
    if (!gb_plan_is_recorded(graph, plan->key))
        gb_record_plan(graph, plan, site_in(graph));
    gb_record_run(run, end_ns, plan->key, graph_size);
}

static void loop_waits(const gb_graph *graph, uint64_t position, const char *op)
{
    gb_record_loop_wait(graph, site_in(graph), position, op);
}

static int wants_op_times(void)
{
    return gb_job_settings()->profiles_ops;
}

GB_EXPORT const gb_probe gb_probe_v1 = {
    .graph_open = graph_open,
    .graph_close = gb_record_graph_close,
    .node_added = node_added,
    .session_open = session_open,
    .session_close = gb_record_session_close,
    .run_end = run_end,
    .loop_waits = loop_waits,
    .op_timed = gb_record_op_time,
    .wants_op_times = wants_op_times,
    .now_ns = gb_now_ns,
};

GB_EXPORT const gb_node_probe gb_node_probe_v1 = {
    .node_named = gb_record_node_name,
    .gradient_added = gb_record_gradient,
};

static int is_miniflow(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strstr(module->dlpi_name, "libminiflow") != NULL;
}

/* graphbloat.h finds the table only in a probe that was preloaded. */
static void check_for_late_start(void)
{
    if (gb_probe_is_late() && gb_modules_visit(is_miniflow, NULL))
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "miniflow is loaded, and only 'graphbloat run' can watch it");
}

GB_BLOCK_LISTENER(.end = check_for_late_start);
