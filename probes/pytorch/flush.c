#include "probes/pytorch/flush.h"

#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/pytorch/node_table.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"

enum {
    FLUSHES_PER_DOUBLING = 16,
    LONGEST_PAUSE_NS = 1000 * 1000 * 1000,
    EXIT_PATIENCE_MS = 100,
};

static pid_t owner;

gb_session autograd_session(void)
{
    gb_session session = {
        .graph = {.runtime = TORCH_RUNTIME, .key = gb_key(gb_hash((uintptr_t)&table, 1))},
        .key = gb_key(gb_hash((uintptr_t)&table, 2)),
    };
    gb_record_graph_of(&session.graph, "autograd-nodes");
    return session;
}

static void record_periods(const site_stats *site, gb_clock clock)
{
    const growth_tracker *tracker = &site->growth[clock];
    for (gb_period_role role = 0; role < GB_PERIOD_ROLES; role++) {
        gb_period_record record = {
            site->record.graph,   site->record.site,      clock, role,
            tracker->times[role], tracker->periods[role],
        };
        if (role == GB_PERIOD_CURRENT || record.times > 0)
            GB_LOG(GB_RECORD_PERIOD, GB_BODY(record));
    }
}

static void record_site(site_stats *site)
{
    for (op_count *op = site->ops; op != NULL; op = op->next) {
        gb_op_count_record record = {site->record.graph, site->record.site, op->count};
        if (op->recorded != op->count)
            GB_LOG(GB_RECORD_OP_COUNT, GB_BODY(record), gb_text(op->type->name));
        op->recorded = op->count;
    }
    GB_LOG(GB_RECORD_SITE_STATS, GB_BODY(site->record));
    site->record.change = 0;
    for (gb_clock clock = 0; clock < GB_CLOCKS; clock++) {
        if (site->growth[clock].is_changed)
            record_periods(site, clock);
        site->growth[clock].is_changed = false;
    }
}

static void flush_as_of(uint64_t now_ns)
{
    if (table.is_self_test || table.changed == NULL)
        return;
    uint64_t graph = autograd_session().graph.key;
    for (; table.changed != NULL; table.changed = table.changed->next_changed) {
        table.changed->is_changed = false;
        table.changed->record.graph = graph;
        table.changed->record.time_ns = now_ns;
        record_site(table.changed);
    }
    table.next_flush_tick = table.ticks + table.ticks / FLUSHES_PER_DOUBLING;
    table.next_flush_ns = now_ns + LONGEST_PAUSE_NS;
}

void flush_now(void)
{
    table.worked_ns = gb_now_ns();
    flush_as_of(table.worked_ns);
}

void flush_if_due(void)
{
    table.worked_ns = gb_now_ns();
    if (table.ticks >= table.next_flush_tick || table.worked_ns >= table.next_flush_ns)
        flush_as_of(table.worked_ns);
}

/* Python may take seconds to shut down, which are no part of the job's work. */
void flush_and_close(void)
{
    flush_as_of(table.worked_ns != 0 ? table.worked_ns : gb_now_ns());
    table.is_closed = true;
}

/* It may be called by a child of vfork, or by a signal handler whose own thread holds the lock. */
__attribute__((destructor)) static void close_at_exit(void)
{
    if (owner == 0 || owner != getpid())
        return;
    for (int waited_ms = 0; pthread_mutex_trylock(&table.lock) != 0; waited_ms++)
        if (waited_ms == EXIT_PATIENCE_MS || usleep(1000) != 0)
            return;
    flush_and_close();
    pthread_mutex_unlock(&table.lock);
}

void flush_at_exit(void)
{
    owner = getpid();
    gb_job_at_immediate_exit(close_at_exit);
}
