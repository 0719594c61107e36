#include "probes/pytorch/flush.h"

#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/pytorch/node_table.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"

enum {
    CENSUSES_PER_AGE = 16,
    LONGEST_PAUSE_NS = 1000 * 1000 * 1000,
    EXIT_PATIENCE_MS = 100,
};

static pid_t owner;

gb_session census_session(void)
{
    gb_session session = {
        .graph = {.runtime = TORCH_RUNTIME, .key = gb_key(gb_hash((uintptr_t)&books, 1))},
        .key = gb_key(gb_hash((uintptr_t)&books, 2)),
    };
    gb_record_graph_of(&session.graph, "autograd-nodes");
    return session;
}

static void record_climbs(const place *home, gb_clock clock)
{
    const track *path = &home->tracks[clock];
    for (gb_climb_role role = 0; role < GB_CLIMB_ROLES; role++) {
        gb_climb_record record = {
            home->sums.graph, home->sums.site, clock, role, path->times[role], path->climbs[role],
        };
        if (role == GB_CLIMB_CURRENT || record.times > 0)
            GB_LOG(GB_RECORD_CLIMB, GB_BODY(record));
    }
}

static void record_place(place *home)
{
    for (op_tally *op = home->ops; op != NULL; op = op->next) {
        gb_op_tally_record record = {home->sums.graph, home->sums.site, op->count};
        if (op->recorded != op->count)
            GB_LOG(GB_RECORD_OP_TALLY, GB_BODY(record), gb_text(op->type->name));
        op->recorded = op->count;
    }
    GB_LOG(GB_RECORD_TALLY, GB_BODY(home->sums));
    home->sums.change = 0;
    for (gb_clock clock = 0; clock < GB_CLOCKS; clock++) {
        if (home->tracks[clock].is_changed)
            record_climbs(home, clock);
        home->tracks[clock].is_changed = false;
    }
}

static void take_as_of(uint64_t now_ns)
{
    if (books.is_rehearsal || books.changed == NULL)
        return;
    uint64_t graph = census_session().graph.key;
    for (; books.changed != NULL; books.changed = books.changed->next_changed) {
        books.changed->is_changed = false;
        books.changed->sums.graph = graph;
        books.changed->sums.time_ns = now_ns;
        record_place(books.changed);
    }
    books.next_census_tick = books.ticks + books.ticks / CENSUSES_PER_AGE;
    books.next_census_ns = now_ns + LONGEST_PAUSE_NS;
}

void census_take(void)
{
    books.worked_ns = gb_now_ns();
    take_as_of(books.worked_ns);
}

void census_if_due(void)
{
    books.worked_ns = gb_now_ns();
    if (books.ticks >= books.next_census_tick || books.worked_ns >= books.next_census_ns)
        take_as_of(books.worked_ns);
}

/* Python may take seconds to shut down, which are no part of the job's work. */
void census_close(void)
{
    take_as_of(books.worked_ns != 0 ? books.worked_ns : gb_now_ns());
    books.is_closed = true;
}

/* It may be called by a child of vfork, or by a signal handler whose own thread holds the lock. */
__attribute__((destructor)) static void close_at_exit(void)
{
    if (owner == 0 || owner != getpid())
        return;
    for (int waited_ms = 0; pthread_mutex_trylock(&books.lock) != 0; waited_ms++)
        if (waited_ms == EXIT_PATIENCE_MS || usleep(1000) != 0)
            return;
    census_close();
    pthread_mutex_unlock(&books.lock);
}

void census_prepare(void)
{
    owner = getpid();
    gb_job_at_immediate_exit(close_at_exit);
}
