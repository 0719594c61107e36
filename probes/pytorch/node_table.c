#include "probes/pytorch/node_table.h"

#include <stdlib.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/origins.h"
#include "probes/pytorch/site_stats.h"

node_table table;

static GB_THREAD_LOCAL uint64_t run_clock;

void node_table_give_up(const char *why)
{
    GB_KEEP_ERRNO;
    if (!table.is_closed && !table.is_self_test)
        gb_record_inconclusive(GB_REASON_UNOBSERVED, why);
    table.is_closed = true;
}

void node_table_tick(uint64_t *clock, uint64_t now_ns)
{
    *clock = ++table.ticks;
    flush_if_due(now_ns);
}

/* A new thread goes on with the step that it was started in, as DataParallel's replicas do. */
uint64_t *node_table_run_clock(void)
{
    if (gb_unlikely(table.backward_step == 0))
        table.backward_step = ++table.ticks;
    if (gb_unlikely(run_clock <= table.first_tick))
        run_clock = table.backward_step;
    return &run_clock;
}

static void release_storages(node *saver)
{
    for (uint32_t i = 0; gb_unlikely(i < saver->saved.count); i++)
        storages_release(small_vector_items(&saver->saved)[i]);
    small_vector_clear(&saver->saved);
}

/* An entry outlasts its node only if PyTorch frees an input before the node that used it. */
static void release(node *entry)
{
    if (--entry->references == 0)
        slab_give_back(&table.spare_nodes, entry);
}

node *node_table_add(const torch_node *born)
{
    const node_type *type = torch_type_of(born);
    node *entry = type != NULL ? slab_take(&table.spare_nodes, sizeof *entry) : NULL;
    if (entry == NULL || !address_index_add(&table.nodes, entry, born)) {
        node_table_give_up(type != NULL ? NO_MEMORY
                                        : "a kind of PyTorch's autograd nodes cannot be watched");
        return NULL;
    }
    entry->type = type;
    entry->references = 1;
    return entry;
}

int node_table_add_reached(const torch_node *reached, const pass *by)
{
    LOCK_TABLE;
    node *entry = node_table_find(reached);
    profile_visit_node(entry != NULL ? entry->profiled : NULL);
    if (entry == NULL || entry->type->is_leaf || entry->awaited_by == by->number || table.is_closed)
        return 0;
    entry->is_differentiated = true;
    if (!by->keeps_graph)
        release_storages(entry);
    if (entry->is_backpropagated || by->builds_graph)
        return 0;
    entry->is_backpropagated = true;
    site_stats_count_backpropagated(entry, by);
    return 1;
}

GB_HOT static void note_death(const torch_node *dying)
{
    LOCK_TABLE;
    node *entry = flush_is_open() ? address_index_take(&table.nodes, dying) : NULL;
    if (gb_unlikely(entry == NULL))
        return;
    if (!entry->type->is_leaf) {
        site_stats_count_death(entry);
        release_storages(entry);
        for (uint32_t i = 0; i < entry->inputs.count; i++)
            release(small_vector_items(&entry->inputs)[i]);
        *(entry->newer != NULL ? &entry->newer->older : &table.newest) = entry->older;
        if (entry->older != NULL)
            entry->older->newer = entry->newer;
    }
    small_vector_clear(&entry->inputs);
    release(entry);
}

/* Another thread may have been in the middle of an entry, so the old ones are left as they are. */
static void start_afresh(void)
{
    table = (node_table){
        .ticks = table.ticks,
        .is_forked = true,
        .is_self_test = table.is_self_test,
    };
    flush_at_exit();
}

static void watch_forks(void)
{
    table.is_closed = pthread_atfork(NULL, NULL, start_afresh) != 0;
}

void node_table_prepare_for_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}

static void forget_node(void *forgotten)
{
    node *entry = forgotten;
    release_storages(entry);
    small_vector_clear(&entry->inputs);
    slab_give_back(&table.spare_nodes, entry);
}

void node_table_clear(void)
{
    address_index_clear(&table.nodes, forget_node);
    storages_clear();
    site_stats_clear();
    origins_clear();
    node_table empty = {
        .generation = table.generation + 1,
        .storages.spare = table.storages.spare,
        .spare_origins = table.spare_origins,
        .spare_nodes = table.spare_nodes,
        .spare_sites = table.spare_sites,
        .ticks = table.ticks,
        .work = table.work,
        .first_tick = table.ticks,
        .first_work = table.work,
    };
    /* All but the lock, which other threads may be trying. */
    memcpy(&table.is_closed, &empty.is_closed, sizeof table - offsetof(node_table, is_closed));
}

bool node_table_open(bool is_self_test)
{
    table.is_self_test = is_self_test;
    flush_at_exit();
    node_table_prepare_for_fork();
    return !table.is_closed && torch_learn_layout(note_death);
}
