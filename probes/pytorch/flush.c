#include "probes/pytorch/flush.h"

#include <sys/param.h>
#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/cpython/api.h"
#include "probes/pytorch/node_table.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"

enum {
    FLUSHES_PER_DOUBLING = 16,
    LEAST_WORK = 64,
    LONGEST_PAUSE_NS = 1000 * 1000 * 1000,
    EXIT_PATIENCE_MS = 100,
};

static GB_HOT_DATA pid_t owner;

gb_session autograd_session(void)
{
    return (gb_session){
        .graph = {.runtime = TORCH_RUNTIME,
                  .key = gb_key(gb_hash(table.generation, (uintptr_t)&table))},
        .key = gb_key(gb_hash(table.generation, (uintptr_t)&table + 1)),
    };
}

uint64_t autograd_define_graph(void)
{
    gb_graph graph = autograd_session().graph;
    gb_record_graph_of(&graph, "autograd-nodes");
    return graph.key;
}

static void record_periods(gb_record_kind kind, uint64_t graph, gb_site site,
                           growth_tracker trackers[GB_CLOCKS])
{
    each_clock (clock) {
        growth_tracker *tracker = &trackers[clock];
        for (gb_period_role role = 0; tracker->is_changed && role < GB_PERIOD_ROLES; role++) {
            gb_period_record record = {
                graph, site, clock, role, tracker->times[role], tracker->periods[role],
            };
            if (role == GB_PERIOD_CURRENT || record.times > 0)
                GB_LOG(kind, GB_BODY(record));
        }
        tracker->is_changed = false;
    }
}

static void record_nodes(site_stats *site, uint64_t now_ns)
{
    gb_site_stats_record *sums = &site->record;
    sums->graph = autograd_define_graph();
    sums->time_ns = now_ns;
    for (op_count *op = site->ops; op != NULL; op = op->next) {
        gb_op_count_record record = {sums->graph, sums->site, op->count};
        if (op->count > 0)
            GB_LOG(GB_RECORD_OP_COUNT, GB_BODY(record), gb_text(op->type->name));
        op->count = 0;
    }
    GB_LOG(GB_RECORD_SITE_STATS, GB_BODY(*sums));
    sums->change = 0;
    record_periods(GB_RECORD_PERIOD, sums->graph, sums->site, site->growth);
}

static void record_bytes(site_stats *site)
{
    site->bytes.record.site = site->record.site;
    GB_LOG(GB_RECORD_SITE_BYTES, GB_BODY(site->bytes.record));
    record_periods(GB_RECORD_BYTE_PERIOD, 0, site->record.site, site->bytes.growth);
}

static void record_sample(uint64_t now_ns)
{
    storage_table *all = &table.storages;
    gb_tensor_bytes_record record = {now_ns, table.runs, table.work - table.first_work,
                                     counter_read(&all->live), all->high};
    if (all->peak > 0)
        GB_LOG(GB_RECORD_TENSOR_BYTES, GB_BODY(record), gb_text(TORCH_RUNTIME));
    all->high = record.live;
}

GB_COLD static void flush_as_of(uint64_t now_ns)
{
    table.next_flush_tick = table.ticks + (table.ticks - table.first_tick) / FLUSHES_PER_DOUBLING;
    table.next_flush_work =
        table.work + (table.work - table.first_work) / FLUSHES_PER_DOUBLING + LEAST_WORK;
    table.next_flush_ns = now_ns + LONGEST_PAUSE_NS;
    if (table.is_self_test || !storages_are_worth_recording())
        return;
    for (; table.changed != NULL; table.changed = table.changed->next_changed) {
        site_stats *site = table.changed;
        site->is_changed = false;
        if (site->ops != NULL)
            record_nodes(site, now_ns);
        if (site->bytes.record.visits + site->bytes.record.peak + site->bytes.record.live > 0)
            record_bytes(site);
    }
    module_bytes_flush(&table.storages.by_module);
    record_sample(now_ns);
}

GB_COLD void flush_now(void)
{
    table.worked_ns = gb_now_ns();
    flush_as_of(table.worked_ns);
}

void flush_if_due(uint64_t now_ns)
{
    table.worked_ns = MAX(now_ns, table.worked_ns);
    if (table.ticks >= table.next_flush_tick || table.worked_ns >= table.next_flush_ns)
        flush_as_of(table.worked_ns);
}

/* Python may take seconds to shut down, which are no part of the job's work. */
GB_COLD void flush_and_close(void)
{
    flush_as_of(table.worked_ns != 0 ? table.worked_ns : gb_now_ns());
    table.is_closed = true;
    profile_close();
}

bool flush_is_open(void)
{
    if (!table.is_closed && owner != 0 && py.Py_IsFinalizing != NULL && py.Py_IsFinalizing())
        flush_and_close();
    return !table.is_closed;
}

/* It may be called by a child of vfork, or by a signal handler whose own thread holds the lock. */
__attribute__((destructor)) static void close_at_exit(void)
{
    if (owner == 0 || owner != getpid())
        return;
    for (int waited_ms = 0; !spin_try_lock(&table.lock); waited_ms++)
        if (waited_ms == EXIT_PATIENCE_MS || usleep(1000) != 0)
            return;
    flush_and_close();
    spin_unlock(&table.lock);
}

void flush_at_exit(void)
{
    owner = getpid();
    gb_job_at_immediate_exit(close_at_exit);
}
