/* Finds lines that open a session on the same graph again and again, or leave many open. */
#include "report/analysis/facts/thresholds.h"
#include "report/analysis/nodes/advice.h"
#include "report/analysis/nodes/nodes.h"

/* The sessions that one site opened on one graph. */
typedef struct session_series {
    int64_t reopenings; /* sessions opened with a run since the one before */
    int64_t last_runs_before;
} session_series;

typedef struct line {
    finding found;
    bool reopens;
    bool piles_up;
    int64_t process;
    ARRAY(int64_t) open_until; /* for the sessions of `process` that are open: when they close */
} line;

/* Returns how many of the line's sessions are open once this one is. */
static size_t note_open(line *at, int64_t process, int64_t opened_ns, int64_t closed_ns)
{
    size_t kept = 0;
    each (until, at->open_until)
        if (at->process == process && *until > opened_ns)
            at->open_until.items[kept++] = *until;
    at->open_until.count = kept;
    at->process = process;
    push(at->open_until, closed_ns != 0 ? closed_ns : INT64_MAX);
    return at->open_until.count;
}

/* Counts a session, and returns whether it is one too many. */
static bool note_session(line *at, session_series *same, const graph_history *graph, rows *row)
{
    int64_t runs_before = row_integer(row, "runs_before");
    same->reopenings += runs_before > same->last_runs_before;
    same->last_runs_before = runs_before;
    bool reopens = same->reopenings + 1 >= FEW_REPEATS;
    bool piles_up = (at->process == graph->process && at->open_until.count >= MANY_OPEN_SESSIONS) ||
                    note_open(at, graph->process, row_integer(row, "opened_ns"),
                              row_integer(row, "closed_ns")) >= MANY_OPEN_SESSIONS;
    at->reopens |= reopens;
    at->piles_up |= piles_up;
    /* The first session would have had to prepare anyway. */
    if (at->found.added++ == 0)
        at->found.lost_ns = 0;
    else
        at->found.lost_ns += row_integer(row, "prepare_ns");
    return reopens || piles_up;
}

static finding describe_line(const line *at)
{
    finding found = at->found;
    found.iterations = found.added;
    found.per_iteration = 1;
    found.message =
        at->piles_up ? "open sessions pile up" : "the same graph gets a new session each time";
    found.fix = fix_for_sessions(found.runtime, at->piles_up);
    return found;
}

void find_session_use(analysis_context *context, report *result)
{
    TABLE(line) lines = {0};
    TABLE(session_series) all = {0};
    for (rows row = store_query(context->capture, "sessions"); rows_next(&row);) {
        int64_t graph_id = row_integer(&row, "graph"), site_id = row_integer(&row, "site");
        const graph_history *graph = table_find(context->past.graphs, graph_id);
        site_view site = site_look_up(&context->sites, site_id);
        if (graph == NULL || site.location == NULL)
            continue;
        line *at =
            table_get(lines, key_text(frame_line_key(site.location), graph->runtime),
                      {.found = finding_at(&site, KIND_SESSION_USE, graph->runtime, "sessions")});
        session_series *same =
            table_get(all, key_pair((uint64_t)graph_id, (uint64_t)site_id), {0, INT64_MAX});
        if (note_session(at, same, graph, &row))
            add_rank_of(&at->found.ranks, context, graph->process);
    }
    each (at, lines) {
        if (at->reopens || at->piles_up)
            push(result->findings, describe_line(at));
        free(at->open_until.items);
    }
    table_free(lines);
    table_free(all);
}
