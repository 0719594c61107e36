/* Builds the history by replaying a capture's births in order, together with the few runs that can
 * end a round. */
#include "report/analysis/facts/history.h"

#include "report/base/intern.h"
#include "report/base/strings.h"
#include "report/store/births.h"

/* A run that can end a round: it follows its thread's additions, or is the first run of its
 * signature. */
typedef struct boundary_run {
    size_t graph;
    int64_t thread;
    int64_t number;
    bool follows_birth;
    bool is_first;
    int64_t newest;
    int64_t uses;
    int64_t begin_ns;
    int64_t prepare_ns;
    int64_t execute_ns;
    int64_t fastest_ns;
    int64_t session_closed_ns;
} boundary_run;

typedef struct process_replay {
    int64_t runs;
    ARRAY(boundary_run) boundaries;
    size_t played;
} process_replay;

/* From `position` on, until the next span, a graph's nodes belong to `round`. */
typedef struct span {
    int64_t position;
    size_t round;
} span;

typedef ARRAY(span) spans;
typedef ARRAY(size_t) indexes;

typedef struct replay {
    history *past;
    pool *strings;
    TABLE(process_replay) processes;
    TABLE(indexes) open_rounds; /* by thread; may still list rounds that another thread ended */
    string_table texts;
    spans *spans_by_graph;
    ARRAY(bool) is_open; /* by round */
    map last_round;      /* by graph and thread: an index plus one */
} replay;

static const char *read_name(replay *state, rows *row, const char *column)
{
    const char *text = row_text(row, column);
    return intern(&state->texts, state->strings, text != NULL ? text : "");
}

static process_replay *find_process(replay *state, int64_t id)
{
    return table_get(state->processes, id, {0});
}

static indexes *rounds_of_thread(replay *state, size_t graph, int64_t thread)
{
    uint64_t key = key_pair((uint64_t)state->past->graphs.items[graph].process, (uint64_t)thread);
    return table_get(state->open_rounds, key, {0});
}

static void load_graphs(replay *state, store *capture)
{
    for (rows row = store_query(capture, "processes"); rows_next(&row);) {
        process_replay *process = find_process(state, row_integer(&row, "id"));
        process->runs = row_integer(&row, "runs");
    }
    history *past = state->past;
    for (rows row = store_query(capture, "graphs"); rows_next(&row);) {
        graph_history *graph = table_get(past->graphs, row_integer(&row, "id"),
                                         {
                                             .id = row_integer(&row, "id"),
                                             .process = row_integer(&row, "process"),
                                             .runtime = read_name(state, &row, "runtime"),
                                             .unit = read_name(state, &row, "unit"),
                                             .site = row_integer(&row, "site"),
                                             .parent = row_integer(&row, "parent"),
                                             .runs_before = row_integer(&row, "runs_before"),
                                             .opened_ns = row_integer(&row, "opened_ns"),
                                             .runs = row_integer(&row, "runs"),
                                             .prepare_ns = row_integer(&row, "prepare_ns"),
                                             .first_run = row_integer(&row, "first_run"),
                                             .last_run = row_integer(&row, "last_run"),
                                         });
        graph->process_runs = find_process(state, graph->process)->runs;
    }
    state->spans_by_graph = allocate(past->graphs.count * sizeof(spans));
}

static void load_boundaries(replay *state, store *capture)
{
    for (rows row = store_query(capture, "turns"); rows_next(&row);) {
        const graph_history *graph = table_find(state->past->graphs, row_integer(&row, "graph"));
        if (graph == NULL)
            continue;
        process_replay *process = find_process(state, graph->process);
        push(process->boundaries, {
                                      .graph = (size_t)(graph - state->past->graphs.items),
                                      .thread = row_integer(&row, "thread"),
                                      .number = row_integer(&row, "number"),
                                      .follows_birth = row_integer(&row, "follows_birth") != 0,
                                      .is_first = row_integer(&row, "is_first") != 0,
                                      .newest = row_integer(&row, "newest"),
                                      .uses = row_integer(&row, "uses"),
                                      .begin_ns = row_integer(&row, "begin_ns"),
                                      .prepare_ns = row_integer(&row, "prepare_ns"),
                                      .execute_ns = row_integer(&row, "execute_ns"),
                                      .fastest_ns = row_integer(&row, "fastest_ns"),
                                      .session_closed_ns = row_integer(&row, "session_closed_ns"),
                                  });
    }
}

static bool has_run(const graph_history *graph, int64_t runs)
{
    return graph->first_run > 0 && graph->first_run <= runs;
}

static void end_round(replay *state, round_history *round, const boundary_run *run)
{
    bool *is_open = &state->is_open.items[round - state->past->rounds.items];
    if (*is_open && round->graph == run->graph) {
        round->run_begin_ns = run->begin_ns;
        round->session_closed_ns = run->session_closed_ns;
    }
    *is_open = false;
}

/* Ends the rounds of the thread that ran, and returns the one on the run's own graph, or NULL.
 * A graph that has not run yet stays in one round while each run fetches something new: it is
 * being filled with values from another graph. */
static round_history *end_own_rounds(replay *state, const boundary_run *run)
{
    indexes *open = rounds_of_thread(state, run->graph, run->thread);
    round_history *ended = NULL;
    size_t kept = 0;
    each (index, *open) {
        round_history *round = &state->past->rounds.items[*index];
        if (!state->is_open.items[*index])
            continue;
        if (round->graph == run->graph)
            ended = round;
        if (!run->is_first || has_run(&state->past->graphs.items[round->graph], run->number))
            end_round(state, round, run);
        else
            open->items[kept++] = *index;
    }
    open->count = kept;
    return ended;
}

static round_history *round_holding(const replay *state, size_t graph, int64_t position)
{
    const spans *list = &state->spans_by_graph[graph];
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &state->past->rounds.items[list->items[low - 1].round] : NULL;
}

static void charge(round_history *round, const boundary_run *run)
{
    round->latency_ns += run->prepare_ns + run->execute_ns;
    round->lost_ns += run->prepare_ns;
    if (run->uses == 1)
        round->one_off_ns += run->execute_ns;
    else if (run->is_first)
        round->lost_ns += run->execute_ns - run->fastest_ns;
}

static void play_boundary(replay *state, const boundary_run *run)
{
    round_history *payer = run->follows_birth ? end_own_rounds(state, run) : NULL;
    round_history *fetched = run->is_first ? round_holding(state, run->graph, run->newest) : NULL;
    if (fetched != NULL) {
        fetched->uses += run->uses;
        end_round(state, fetched, run); /* for when one thread builds and another runs */
    }
    if (payer == NULL)
        payer = fetched;
    if (payer != NULL)
        charge(payer, run);
}

static void play_until(replay *state, process_replay *process, int64_t runs)
{
    while (process->played < process->boundaries.count &&
           process->boundaries.items[process->played].number <= runs)
        play_boundary(state, &process->boundaries.items[process->played++]);
}

static size_t open_round(replay *state, size_t graph, int64_t thread, int64_t runs_before)
{
    uint64_t key = key_pair(graph, (uint64_t)thread);
    int64_t number = map_get(&state->last_round, key);
    if (number != 0 && state->is_open.items[number - 1])
        return (size_t)number - 1;
    size_t index = state->past->rounds.count;
    indexes *open = rounds_of_thread(state, graph, thread);
    push(*open, index);
    push(state->is_open, true);
    push(state->past->rounds, {.graph = graph, .runs_before = runs_before});
    map_put(&state->last_round, key, (int64_t)index + 1);
    return index;
}

/* Returns the site's share of a round, and adds it in order if it is new. The rounds of several
 * threads interleave, so it may not be the last. */
static round_share *find_share(site_additions *at_site, size_t round)
{
    size_t index = at_site->shares.count;
    while (index > 0 && at_site->shares.items[index - 1].round > round)
        index--;
    if (index > 0 && at_site->shares.items[index - 1].round == round)
        return &at_site->shares.items[index - 1];
    push(at_site->shares, {0});
    for (size_t i = at_site->shares.count - 1; i > index; i--)
        at_site->shares.items[i] = at_site->shares.items[i - 1];
    at_site->shares.items[index] = (round_share){round, 0};
    return &at_site->shares.items[index];
}

static void play_birth(replay *state, graph_history *graph, const birth *born)
{
    history *past = state->past;
    int64_t site = born->kind.site, thread = born->is.thread, runs_before = born->is.runs_before;
    int64_t count = born->is.count, bytes = born->is.bytes;
    int64_t position = born->is.position, target = born->is.target;
    play_until(state, find_process(state, graph->process), runs_before);

    size_t graph_index = (size_t)(graph - past->graphs.items);
    size_t round_index = open_round(state, graph_index, thread, runs_before);
    round_history *round = &past->rounds.items[round_index];
    site_additions *at_site =
        table_get(past->additions, key_pair(graph_index, (uint64_t)site),
                  {.graph = graph_index, .site = site, .first_position = position});
    spans *list = &state->spans_by_graph[graph_index];
    if (list->count == 0 || list->items[list->count - 1].round != round_index)
        push(*list, {position, round_index});
    if (target != 0)
        push(round->references, {target, (size_t)(at_site - past->additions.items)});

    graph->added += count;
    graph->bytes += bytes;
    /* A process numbers its builds on from one block to the next. */
    int64_t size = graph->parent == 0 && !equals(graph->unit, "nodes") ? graph->added : position;
    graph->size = size > graph->size ? size : graph->size;
    round->added += count;
    round->is_late = at_site->is_late = has_run(graph, runs_before);
    at_site->added += count;
    at_site->bytes += bytes;
    time_range_extend(&at_site->during, graph->process, born->is.time_ns);
    find_share(at_site, round_index)->added += count;
    op_counts_add(&at_site->ops, born->kind.op, count);
    if (at_site->cause == NULL)
        at_site->cause = born->kind.cause;
}

/* Sums each graph's uses, and keeps only the references made by sites that repeat. A loop's first
 * round often begins with the building of the whole model, which is no part of the loop. */
static void sum_up(history *past)
{
    each (round, past->rounds) {
        graph_history *graph = &past->graphs.items[round->graph];
        round->uses_before = graph->uses;
        graph->uses += round->uses;
        size_t kept = 0;
        each (reference, round->references)
            if (past->additions.items[reference->additions_index].shares.count > 1)
                round->references.items[kept++] = *reference;
        round->references.count = kept;
    }
}

static void replay_free(replay *state)
{
    each (process, state->processes)
        free(process->boundaries.items);
    each (open, state->open_rounds)
        free(open->items);
    for (size_t i = 0; i < state->past->graphs.count; i++)
        free(state->spans_by_graph[i].items);
    free(state->spans_by_graph);
    free(state->is_open.items);
    table_free(state->processes);
    table_free(state->open_rounds);
    table_free(state->texts);
    map_free(&state->last_round);
}

void history_load(history *past, store *capture, pool *strings)
{
    *past = (history){0};
    replay state = {.past = past, .strings = strings};
    load_graphs(&state, capture);
    load_boundaries(&state, capture);
    birth_reader births = births_open(capture, strings);
    for (birth next; births_next(&births, &next);) {
        graph_history *graph = table_find(past->graphs, next.kind.graph);
        if (graph != NULL)
            play_birth(&state, graph, &next);
    }
    each (process, state.processes)
        play_until(&state, process, INT64_MAX);
    sum_up(past);
    replay_free(&state);
}

void history_free(history *past)
{
    each (round, past->rounds)
        free(round->references.items);
    each (at_site, past->additions) {
        free(at_site->ops.items);
        free(at_site->shares.items);
    }
    free(past->rounds.items);
    table_free(past->graphs);
    table_free(past->additions);
}
