/* Stores the running sums of autograd nodes. Each record replaces the last of its site. */
#include "src/collect/ingest/event.h"

/* Nodes whose site is unknown are kept under site 0. */
static bool has_subject(const event *it, uint64_t graph, uint64_t site)
{
    return row_of(it, graph) != 0 && (site == 0 || row_of(it, site) != 0);
}

bool on_tally(const event *it)
{
    const gb_tally_record *sums = it->body;
    if (!has_subject(it, sums->graph, sums->site))
        return false;
    value graph = INTEGER(row_of(it, sums->graph)), site = INTEGER(row_of(it, sums->site));
    value time_ns = since_start(it, sums->time_ns);
    store_do(it->capture, "set_autograd_site", graph, site, INTEGER(sums->live),
             INTEGER(sums->bytes), INTEGER(sums->spent), INTEGER(sums->in_pass),
             nonzero(row_of(it, sums->source)), nonzero(row_of(it, sums->holder)),
             nonzero(row_of(it, sums->user)), INTEGER(sums->reachable), INTEGER(sums->models),
             INTEGER(sums->garbage));
    if (sums->change != 0)
        store_do(it->capture, "add_autograd_change", graph, site, time_ns, INTEGER(sums->change));
    return true;
}

bool on_op_tally(const event *it)
{
    const gb_op_tally_record *sums = it->body;
    if (!has_subject(it, sums->graph, sums->site))
        return false;
    store_do(it->capture, "set_autograd_op", INTEGER(row_of(it, sums->graph)),
             INTEGER(row_of(it, sums->site)), TEXT(it->texts[0]), INTEGER(sums->count));
    return true;
}

bool on_climb(const event *it)
{
    static const char *const clocks[GB_CLOCKS] = {
        [GB_CLOCK_RUNS] = "runs", [GB_CLOCK_LAPS] = "laps"};
    static const char *const roles[GB_CLIMB_ROLES] = {[GB_CLIMB_CURRENT] = "current",
                                                      [GB_CLIMB_DROPPED] = "dropped",
                                                      [GB_CLIMB_SERVED] = "served"};
    const gb_climb_record *report = it->body;
    const gb_climb *climb = &report->climb;
    if (!has_subject(it, report->graph, report->site) || report->clock >= GB_CLOCKS ||
        report->role >= GB_CLIMB_ROLES)
        return false;
    bool has_risen = climb->rises > 0;
    store_do(it->capture, "set_autograd_climb", INTEGER(row_of(it, report->graph)),
             INTEGER(row_of(it, report->site)), TEXT(clocks[report->clock]),
             TEXT(roles[report->role]), INTEGER(report->times), INTEGER(climb->first_step),
             INTEGER(climb->steps), INTEGER(climb->rises), INTEGER(has_risen ? climb->stall : 0),
             INTEGER(climb->deepenings), INTEGER(climb->sums), INTEGER(climb->nodes),
             INTEGER(climb->served), INTEGER(climb->freed), INTEGER(climb->first_bytes),
             INTEGER(climb->last_bytes), has_risen ? since_start(it, climb->begin_ns) : NOTHING,
             has_risen ? since_start(it, climb->end_ns) : NOTHING, INTEGER(climb->last_run));
    it->state->additions++;
    return true;
}
