#include "probes/pytorch/passes.h"

#include "probes/base/guest.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/graph_walk.h"
#include "probes/pytorch/site_stats.h"
#include "probes/spool/phase.h"

/* A device's thread works for passes that other threads began. It is taken to work for the latest,
 * which is wrong only while two threads are in backward at once. Under the node table's lock. */
static pass latest;
static _Atomic uint64_t visited_by_devices, backpropagated_by_devices;

static GB_THREAD_LOCAL struct {
    pass_scope *scope;
    bool serves_device;
    uint64_t visited;
    uint64_t backpropagated;
} this_thread;

/* A device's thread ends no pass, so it takes its step from the one that it works for. */
GB_NOINLINE static pass pass_of_device(void)
{
    LOCK_TABLE;
    *node_table_run_clock() = latest.step;
    return latest;
}

static pass current_pass(void)
{
    return this_thread.scope != NULL ? this_thread.scope->own : pass_of_device();
}

bool pass_is_under_way(void)
{
    return this_thread.scope != NULL;
}

site_stats *pass_site(void)
{
    if (this_thread.scope != NULL)
        return this_thread.scope->own.site;
    return gb_unlikely(this_thread.serves_device) ? pass_of_device().site : NULL;
}

GB_FLAT static void visit_for_device(const torch_node *visited)
{
    pass by = current_pass();
    int backpropagated = by.number != 0 ? node_table_add_reached(visited, &by) : 0;
    this_thread.serves_device = true;
    storages_end_op(by.site);
    visited_by_devices++;
    backpropagated_by_devices += (uint64_t)backpropagated;
}

void pass_visit(const torch_node *visited)
{
    if (gb_unlikely(this_thread.scope == NULL || this_thread.serves_device)) {
        visit_for_device(visited);
        return;
    }
    this_thread.visited++;
    this_thread.backpropagated +=
        (uint64_t)node_table_add_reached(visited, &this_thread.scope->own);
}

static uint32_t next_pass_number(void)
{
    static _Atomic uint32_t passes;
    uint32_t number = ++passes;
    return number != 0 ? number : ++passes;
}

GB_NOINLINE static void mark_awaited(const torch_vector *wanted, uint32_t by)
{
    each_edge (edge, wanted) {
        node *entry = node_table_find(*edge);
        if (entry != NULL)
            entry->awaited_by = by;
    }
}

GB_HOT void pass_begin(pass_scope *scope, bool keeps_graph, bool builds_graph,
                       const torch_vector *wanted)
{
    bool is_nested = this_thread.scope != NULL || this_thread.serves_device;
    pass own = is_nested ? current_pass()
                         : (pass){.site = site_stats_here(), .number = next_pass_number()};
    own.keeps_graph = keeps_graph;
    own.builds_graph = builds_graph;
    *scope = (pass_scope){
        .own = own,
        .outer = this_thread.scope,
        .is_open = true,
        .is_nested = is_nested,
        .visited_before = this_thread.visited + visited_by_devices,
        .backpropagated_before = this_thread.backpropagated + backpropagated_by_devices,
    };
    this_thread.scope = scope;
    LOCK_TABLE;
    own.step = *node_table_run_clock();
    latest = is_nested ? latest : own;
    if (own.site != NULL && builds_graph && wanted == NULL && !is_nested)
        own.site->leaves_graphs_in_grads = true;
    if (wanted != NULL && !is_nested)
        mark_awaited(wanted, own.number);
    scope->begin_ns = gb_now_ns();
    if (!is_nested && own.site != NULL)
        profile_begin_pass(scope, own.site->record.site, scope->begin_ns);
}

GB_COLD static void visit_all(const torch_vector *roots, const torch_vector *outputs)
{
    GB_KEEP_ERRNO;
    if (torch_walk_graph(roots, outputs, pass_visit))
        return;
    LOCK_TABLE;
    node_table_give_up(NO_MEMORY);
}

/* Compiled autograd replaces the engine's loop, so no node is evaluated. */
void pass_visit_if_compiled(const pass_scope *scope, const torch_vector *roots,
                            const torch_vector *outputs)
{
    if (scope->is_open && this_thread.visited + visited_by_devices == scope->visited_before)
        visit_all(roots, outputs);
}

static void record_run(const pass_scope *scope, uint64_t end_ns)
{
    gb_session session = autograd_session();
    gb_site site = scope->own.site->record.site;
    if (gb_unlikely(!gb_plan_is_recorded(&session.graph, site))) {
        autograd_define_graph();
        gb_record_plan(&session.graph, &(gb_plan){.key = site, .label = "backward"}, site);
    }
    gb_record_run(&(gb_run){&session, scope->begin_ns, 0}, end_ns, site,
                  this_thread.visited + visited_by_devices - scope->visited_before);
}

/* Only nodes that no earlier pass had reached count, so a graph that grows does not enlarge it. */
GB_COLD static void note_largest(const pass *largest, uint64_t size)
{
    table.largest_pass = size;
    for (site_stats *site = table.all_sites; site != NULL; site = site->next) {
        uint64_t share = site->pass == largest->number ? site->reached : 0;
        if (site->record.in_pass != share)
            site_stats_mark_changed(site);
        site->record.in_pass = share;
    }
    flush_now();
}

GB_HOT void pass_end(pass_scope *scope)
{
    if (!scope->is_open)
        return;
    this_thread.scope = scope->outer;
    if (scope->is_nested || scope->own.site == NULL || table.is_self_test)
        return;
    storages_end_op(scope->own.site);
    uint64_t end_ns = gb_now_ns();
    profile_end_pass(scope, !scope->own.builds_graph, end_ns);
    record_run(scope, end_ns);
    uint64_t size =
        this_thread.backpropagated + backpropagated_by_devices - scope->backpropagated_before;
    LOCK_TABLE;
    table.runs++;
    if (table.is_closed || scope->own.builds_graph)
        return;
    if (size > table.largest_pass)
        note_largest(&scope->own, size);
    node_table_tick(node_table_run_clock(), end_ns);
    table.backward_step = *node_table_run_clock();
}
