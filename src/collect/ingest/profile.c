/* Stores the records of where time and memory go. */
#include "src/collect/ingest/event.h"

/* The end of a step is not noted as work, so that the profile changes no other part of a report. */
static value job_time(const event *it, uint64_t time_ns)
{
    return INTEGER(time_ns - it->state->started_ns);
}

bool on_steps(const event *it)
{
    const gb_steps_record *steps = it->body;
    const uint64_t *time_ns = steps->time_ns;
    store_do(it->capture, "add_step_block", INTEGER(it->from->process), nonzero(steps->thread),
             steps->thread != 0 ? job_time(it, steps->begin_ns) : NOTHING, INTEGER(steps->passes),
             INTEGER(steps->calls), INTEGER(time_ns[GB_PART_DATA]),
             INTEGER(time_ns[GB_PART_FORWARD]), INTEGER(time_ns[GB_PART_BACKWARD]),
             INTEGER(time_ns[GB_PART_OPTIMIZER]), INTEGER(time_ns[GB_PART_OTHER]),
             INTEGER(steps->has_costs != 0));
    return true;
}

bool on_step_span(const event *it)
{
    static const char *const parts[GB_STEP_PARTS] = {
        [GB_PART_DATA] = "data",         [GB_PART_FORWARD] = "forward",
        [GB_PART_BACKWARD] = "backward", [GB_PART_OPTIMIZER] = "optimizer",
        [GB_PART_OTHER] = "other",
    };
    const gb_step_span_record *span = it->body;
    if (span->part >= GB_STEP_PARTS)
        return false;
    store_do(it->capture, "add_step_span", INTEGER(it->from->process), INTEGER(span->thread),
             TEXT(parts[span->part]), job_time(it, span->begin_ns), job_time(it, span->end_ns));
    return true;
}

bool on_module(const event *it)
{
    const gb_module_record *module = it->body;
    return define(it, module->key,
                  store_do(it->capture, "add_module", TEXT(it->texts[0]), TEXT(it->texts[1]),
                           TEXT(it->texts[2]), INTEGER(module->position)));
}

bool on_module_bytes(const event *it)
{
    const gb_module_bytes_record *sums = it->body;
    store_do(it->capture, "set_module_bytes", INTEGER(it->from->process),
             INTEGER(row_of(it, sums->module)), INTEGER(sums->live), INTEGER(sums->peak),
             INTEGER(sums->at_peak));
    return true;
}

/* No verdict rests on a cost, so one whose site or module was lost is kept under 0. */
bool on_cost(const event *it)
{
    const gb_cost_record *cost = it->body;
    store_do(it->capture, "add_cost", INTEGER(it->from->process), INTEGER(row_of(it, cost->site)),
             INTEGER(row_of(it, cost->module)), INTEGER(cost->nodes), INTEGER(cost->saved_bytes),
             INTEGER(cost->time_ns));
    return true;
}

bool on_op_cost(const event *it)
{
    const gb_op_cost_record *cost = it->body;
    store_do(it->capture, "add_op_cost", INTEGER(it->from->process),
             INTEGER(row_of(it, cost->site)), INTEGER(row_of(it, cost->module)),
             INTEGER(cost->is_backward != 0), TEXT(it->texts[0]), TEXT(it->texts[1]),
             INTEGER(cost->calls), INTEGER(cost->self_ns));
    return true;
}

bool on_node_scope(const event *it)
{
    const gb_node_scope_record *node = it->body;
    int64_t graph = row_of(it, node->graph);
    if (graph != 0)
        store_do(it->capture, "set_node_scope", INTEGER(graph), INTEGER(node->position),
                 TEXT(it->texts[0]));
    return graph != 0;
}

bool on_gradient(const event *it)
{
    const gb_gradient_record *node = it->body;
    int64_t graph = row_of(it, node->graph);
    if (graph != 0)
        store_do(it->capture, "add_gradient", INTEGER(graph), INTEGER(node->position),
                 INTEGER(node->forward));
    return graph != 0;
}
