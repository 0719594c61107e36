#include "probes/tensorflow/plan.h"

#include <stdio.h>
#include <string.h>

static void reach(tf_plan *plan, TF_Operation *node)
{
    for (int i = plan->node_count - 1; i >= 0; i--)
        if (plan->nodes[i] == node)
            return;
    if (node == NULL || plan->node_count == TF_MOST_PLAN_NODES)
        plan->is_unbounded = true;
    else
        plan->nodes[plan->node_count++] = node;
}

void tf_plan_add(tf_plan *plan, tf_graph *graph, TF_Operation *node, bool is_fetched)
{
    if (node == NULL)
        return;
    uint64_t position = tf_graph_position(graph, node);
    if (position > plan->newest)
        plan->newest = position;
    reach(plan, node);
    size_t used = strlen(plan->label);
    if (is_fetched)
        snprintf(plan->label + used, sizeof plan->label - used, "%s%s", used > 0 ? ", " : "",
                 TF_REAL(TF_OperationName)(node));
    else
        plan->feed_count = plan->node_count;
}

/* Whether a node can stand for any amount of work. */
static bool hides_work(TF_Operation *node)
{
    static const char *const parts[] = {"While", "LoopCond", "Call",     "If",
                                        "Case",  "PyFunc",   "Iterator", "Dequeue"};
    const char *type = TF_REAL(TF_OperationOpType)(node);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(type, parts[i]) != NULL)
            return true;
    return false;
}

/* Reaches all that the fetches need, short of the feeds, and returns the size of its values. */
static uint64_t measure(tf_plan *plan, tf_graph *graph)
{
    uint64_t bytes = plan->fed_bytes;
    pthread_mutex_lock(&graph->lock);
    for (int next = plan->feed_count; next < plan->node_count && !plan->is_unbounded; next++) {
        TF_Operation *node = plan->nodes[next];
        tf_controls controls = tf_node_controls(node);
        plan->is_unbounded = hides_work(node) || controls.count == TF_MOST_CONTROLS;
        for (int i = 0; i < controls.count; i++)
            reach(plan, controls.nodes[i]);
        for (int i = TF_REAL(TF_OperationNumInputs)(node); i-- > 0 && !plan->is_unbounded;)
            reach(plan, tf_node_input(node, i));
        if (TF_REAL(TF_OperationNumOutputs)(node) > 0)
            bytes += tf_output_bytes(graph->real, (TF_Output){node, 0}, graph->status);
    }
    pthread_mutex_unlock(&graph->lock);
    return bytes;
}

void tf_plan_record(tf_plan *plan, tf_graph *graph, uint64_t key)
{
    GB_KEEP_ERRNO;
    gb_plan described = {key, plan->label, plan->newest, .bytes = measure(plan, graph)};
    described.nodes = plan->is_unbounded ? 0 : (uint64_t)plan->node_count;
    gb_record_plan(&graph->recorded, &described, tf_site_here());
}
