/* Stores the running sums of autograd nodes, and periods of growth. */
#include "src/collect/ingest/event.h"

static bool has_subject(const event *it, uint64_t graph, uint64_t site)
{
    return row_of(it, graph) != 0 && is_known_site(it, site);
}

bool on_site_stats(const event *it)
{
    const gb_site_stats_record *sums = it->body;
    if (!has_subject(it, sums->graph, sums->site))
        return false;
    value graph = INTEGER(row_of(it, sums->graph)), site = INTEGER(row_of(it, sums->site));
    value time_ns = since_start(it, sums->time_ns);
    store_do(it->capture, "set_autograd_site", graph, site, INTEGER(sums->live),
             INTEGER(sums->bytes), INTEGER(sums->backpropagated), INTEGER(sums->in_pass),
             nonzero(row_of(it, sums->source)), nonzero(row_of(it, sums->retainer)),
             nonzero(row_of(it, sums->next_user)), INTEGER(sums->reachable), INTEGER(sums->models),
             INTEGER(sums->garbage));
    if (sums->change != 0)
        store_do(it->capture, "add_autograd_change", graph, site, time_ns, INTEGER(sums->change));
    return true;
}

bool on_op_count(const event *it)
{
    const gb_op_count_record *sums = it->body;
    if (!has_subject(it, sums->graph, sums->site))
        return false;
    store_do(it->capture, "add_autograd_op", INTEGER(row_of(it, sums->graph)),
             INTEGER(row_of(it, sums->site)), TEXT(it->texts[0]), INTEGER(sums->count));
    return true;
}

/* `owner` is the graph of a period of nodes, and the process of one of bytes. */
static bool store_period(const event *it, const char *statement, int64_t owner)
{
    static const char *const clocks[GB_CLOCKS] = {
        [GB_CLOCK_BACKWARD] = "runs", [GB_CLOCK_FORWARD] = "laps"};
    static const char *const roles[GB_PERIOD_ROLES] = {[GB_PERIOD_CURRENT] = "current",
                                                       [GB_PERIOD_DROPPED] = "dropped",
                                                       [GB_PERIOD_CONSUMED] = "served"};
    const gb_period_record *report = it->body;
    const gb_period *period = &report->period;
    if (owner == 0 || !is_known_site(it, report->site) || report->clock >= GB_CLOCKS ||
        report->role >= GB_PERIOD_ROLES)
        return false;
    bool has_risen = period->rises > 0;
    store_do(it->capture, statement, INTEGER(owner), INTEGER(row_of(it, report->site)),
             TEXT(clocks[report->clock]), TEXT(roles[report->role]), INTEGER(report->times),
             INTEGER(period->first_step), INTEGER(period->steps), INTEGER(period->rises),
             INTEGER(has_risen ? period->stall : 0), INTEGER(period->deepenings),
             INTEGER(period->sums), INTEGER(period->height), INTEGER(period->consumed),
             INTEGER(period->freed), INTEGER(period->first_bytes), INTEGER(period->last_bytes),
             has_risen ? since_start(it, period->begin_ns) : NOTHING,
             has_risen ? since_start(it, period->end_ns) : NOTHING, INTEGER(period->last_run));
    it->state->additions++;
    return true;
}

bool on_period(const event *it)
{
    const gb_period_record *report = it->body;
    return store_period(it, "set_autograd_climb", row_of(it, report->graph));
}

bool on_byte_period(const event *it)
{
    return store_period(it, "set_tensor_period", it->from->process);
}
