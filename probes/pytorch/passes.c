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
static pass current_pass(void)
{
    if (this_thread.scope != NULL)
        return this_thread.scope->own;
    LOCK_TABLE;
    *node_table_run_clock() = latest.step;
    return latest;
}

site_stats *pass_site(void)
{
    return this_thread.scope != NULL || this_thread.serves_device ? current_pass().site : NULL;
}

void pass_visit(const torch_node *visited)
{
    pass by = current_pass();
    int backpropagated = by.number != 0 ? node_table_add_reached(visited, &by) : 0;
    this_thread.serves_device |= this_thread.scope == NULL;
    if (this_thread.serves_device) {
        storages_end_op(by.site);
        visited_by_devices++;
        backpropagated_by_devices += (uint64_t)backpropagated;
    } else {
        this_thread.visited++;
        this_thread.backpropagated += (uint64_t)backpropagated;
    }
}

void pass_begin(pass_scope *scope, bool keeps_graph, bool builds_graph, const torch_vector *wanted)
{
    static _Atomic uint64_t passes;
    GB_KEEP_ERRNO;
    bool is_nested = this_thread.scope != NULL || this_thread.serves_device;
    pass own = is_nested ? current_pass() : (pass){.site = site_stats_here(), .number = ++passes};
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
    for (size_t i = 0; wanted != NULL && !is_nested && i < torch_edge_count(wanted); i++) {
        node *entry = index_get(&table.nodes, (uintptr_t)torch_edge_at(wanted, i));
        if (entry != NULL)
            entry->awaited_by = own.number;
    }
    scope->begin_ns = gb_now_ns();
    if (!is_nested && own.site != NULL)
        profile_begin_pass(scope, own.site->record.site, scope->begin_ns);
}

/* Compiled autograd replaces the engine's loop, so no node is evaluated. */
void pass_visit_if_compiled(const pass_scope *scope, const torch_vector *roots,
                            const torch_vector *outputs)
{
    GB_KEEP_ERRNO;
    if (!scope->is_open || this_thread.visited + visited_by_devices != scope->visited_before ||
        torch_walk_graph(roots, outputs, pass_visit))
        return;
    LOCK_TABLE;
    node_table_give_up(NO_MEMORY);
}

static void record_run(const pass_scope *scope)
{
    uint64_t end_ns = gb_now_ns();
    gb_session session = autograd_session();
    gb_site site = scope->own.site->record.site;
    if (!gb_plan_is_recorded(&session.graph, site))
        gb_record_plan(&session.graph, &(gb_plan){.key = site, .label = "backward"}, site);
    gb_record_run(&(gb_run){&session, scope->begin_ns, 0}, end_ns, site,
                  this_thread.visited + visited_by_devices - scope->visited_before);
}

/* Only nodes that no earlier pass had reached count, so a graph that grows does not enlarge it. */
static void note_largest(const pass *largest, uint64_t size)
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

void pass_end(pass_scope *scope)
{
    if (!scope->is_open)
        return;
    this_thread.scope = scope->outer;
    if (scope->is_nested || scope->own.site == NULL || table.is_self_test)
        return;
    GB_KEEP_ERRNO;
    storages_end_op(scope->own.site);
    profile_end_pass(scope, !scope->own.builds_graph);
    record_run(scope);
    uint64_t size =
        this_thread.backpropagated + backpropagated_by_devices - scope->backpropagated_before;
    LOCK_TABLE;
    table.runs++;
    if (table.is_closed || scope->own.builds_graph)
        return;
    if (size > table.largest_pass)
        note_largest(&scope->own, size);
    node_table_tick(node_table_run_clock());
    table.backward_step = *node_table_run_clock();
}
