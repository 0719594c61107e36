/* Finds the autograd graphs that keep growing. Only a site that holds its own nodes is judged, and
 * it answers for all that those keep alive. Sites that end in one line make one finding. */
#include "report/analysis/autograd/finding.h"
#include "report/analysis/facts/thresholds.h"
#include "report/base/strings.h"

typedef struct additions_search {
    analysis_context *context;
    job_state state;
    climbers all;
    map served_by_line; /* by graph and line, the longest climb by laps that was served */
    TABLE(suspect) suspects;
} additions_search;

static uint64_t line_of(const additions_search *state, int64_t site)
{
    return frame_line_key(site_location(&state->context->sites, site));
}

static const climber *final_holder(const climbers *all, const climber *one)
{
    for (int hops = 0; hops < MOST_HOPS && one != NULL; hops++) {
        if (one->holder == one->site)
            return one;
        one = climber_beside(all, one, one->holder);
    }
    return NULL;
}

static void gather(additions_search *state)
{
    each (one, state->all) {
        int64_t served = climber_longest_served(one, PACE_LAPS);
        uint64_t line = served > 0 ? key_pair((uint64_t)one->graph, line_of(state, one->site)) : 0;
        if (served > map_get(&state->served_by_line, line))
            map_put(&state->served_by_line, line, served);
        const graph_history *graph = table_find(state->context->past.graphs, one->graph);
        if (one->holder == 0 || graph == NULL)
            continue;
        const climber *holder = final_holder(&state->all, one);
        holder = holder != NULL ? holder : one;
        suspect *group =
            table_get(state->suspects, (uintptr_t)holder, {.graph = graph, .holder = holder});
        push(group->held, one);
    }
}

/* What is computed beside a rollout, or by the line that unrolls a forward in training, lives as
 * long as the nodes that backward does come for. */
static void find_served(const additions_search *state, const climber *one, int64_t longest[PACES])
{
    longest[PACE_LAPS] =
        map_get(&state->served_by_line, key_pair((uint64_t)one->graph, line_of(state, one->site)));
    for (int hops = 0; hops < MOST_HOPS && one != NULL; hops++) {
        for (pace clock = 0; clock < PACES; clock++)
            if (climber_longest_served(one, clock) > longest[clock])
                longest[clock] = climber_longest_served(one, clock);
        one = climber_beside(&state->all, one, one->source);
    }
}

/* One forward may be followed by a pass for each task. Their losses pile up until the next forward,
 * but all rest on that one, so its site has no climb. */
static bool shares_each_forward(const additions_search *state, const climber *one)
{
    const climb *tasks = &one->climbs[PACE_RUNS][CLIMB_DROPPED];
    if (tasks->times < 2 || climb_iterations(tasks) > LONGEST_WINDOW)
        return false;
    for (int hops = 0; hops < MOST_HOPS && one != NULL; hops++) {
        const climb *own = one->climbs[PACE_RUNS];
        if (own[CLIMB_CURRENT].rises == 0 && own[CLIMB_DROPPED].rises == 0)
            return one->user != 0 && one->spent >= tasks->times;
        one = climber_beside(&state->all, one, one->source);
    }
    return false;
}

/* torch.compile traces with fake tensors, and keeps some of their nodes with each compile. */
static bool is_in_compiler(const additions_search *state, const climber *one)
{
    frames stack = site_look_up(&state->context->sites, one->site).stack;
    each (caller, stack)
        if (caller->file != NULL && ends_with(caller->file, "/torch/_dynamo/convert_frame.py"))
            return true;
    return false;
}

/* A site that sums up each epoch has too few steps to show that it keeps every step's graph. */
static void judge_sources(const additions_search *state, suspect *group,
                          const circumstances *around)
{
    const climber *one = group->holder;
    int64_t own_rises = one->climbs[PACE_RUNS][CLIMB_CURRENT].rises;
    for (int hops = 0; hops < MOST_HOPS && group->growth == NULL; hops++) {
        one = climber_beside(&state->all, one, one->source);
        if (one == NULL || one->holder != group->holder->site)
            return;
        const climb *growth = climber_growth(one, around);
        if (growth != NULL && growth->clock == PACE_RUNS && growth->rises > 2 * own_rises &&
            climb_iterations(growth) >= SHORTEST_EPOCH) {
            group->holder = one;
            group->growth = growth;
        }
    }
}

static circumstances circumstances_of(const additions_search *state, const climber *one)
{
    circumstances around = {.state = state->state};
    for (rows row = store_query(state->context->capture, "backward_passes", INTEGER(one->graph));
         rows_next(&row);)
        around.runs = row_integer(&row, "all_runs");
    find_served(state, one, around.longest_served);
    int64_t tasks = climb_iterations(&one->climbs[PACE_RUNS][CLIMB_DROPPED]);
    if (tasks > around.longest_served[PACE_RUNS] && shares_each_forward(state, one))
        around.longest_served[PACE_RUNS] = tasks;
    return around;
}

/* The probe seeks holders only so often, and cannot name one whose call stack is unknown. */
static bool grows_with_no_holder(const additions_search *state, const climber *one)
{
    bool has_climbed = false;
    for (pace clock = 0; clock < PACES; clock++)
        for (climb_role role = CLIMB_CURRENT; role <= CLIMB_DROPPED; role++)
            has_climbed |= climb_iterations(&one->climbs[clock][role]) >= SHORTEST_EPOCH;
    if (one->holder != 0 || !has_climbed || is_in_compiler(state, one))
        return false;
    circumstances around = circumstances_of(state, one);
    return climber_growth(one, &around) != NULL;
}

static void doubt_the_unjudged(const additions_search *state, report *result)
{
    each (one, state->all)
        if (state->state != JOB_RUNNING && grows_with_no_holder(state, one)) {
            push(result->reasons,
                 {"unobserved",
                  "autograd nodes piled up, and what kept them was not found out: watch "
                  "that part of the job in a process of its own"});
            return;
        }
}

static void judge(const additions_search *state, suspect *group)
{
    circumstances around = circumstances_of(state, group->holder);
    each (one, group->held) {
        int64_t by_runs = (*one)->climbs[PACE_RUNS][CLIMB_CURRENT].last_bytes;
        int64_t by_laps = (*one)->climbs[PACE_LAPS][CLIMB_CURRENT].last_bytes;
        around.bytes += by_runs > by_laps ? by_runs : by_laps;
    }
    if (is_in_compiler(state, group->holder))
        return;
    group->growth = climber_growth(group->holder, &around);
    if (group->growth == NULL && group->holder->garbage == 0)
        judge_sources(state, group, &around);
}

static int by_length(const void *left_suspect, const void *right_suspect)
{
    const suspect *left = left_suspect, *right = right_suspect;
    int order = ORDER(right->growth != NULL ? right->growth->rises : 0,
                      left->growth != NULL ? left->growth->rises : 0);
    return order != 0 ? order : ORDER(left->holder, right->holder);
}

static uint64_t blamed_line(const additions_search *state, const suspect *group)
{
    const frame *location = site_to_blame(state->context, &state->all, group->holder).location;
    return frame_line_key(location != NULL ? location : &unknown_frame);
}

/* The line's longest climb describes it. Its other holders in that process, such as a helper's
 * other callers, add what they keep. */
static void report_growth(additions_search *state, report *result)
{
    TABLE(suspect) lines = {0};
    each (group, state->suspects) {
        if (group->growth == NULL)
            continue;
        suspect *line =
            table_get(lines, blamed_line(state, group),
                      {.graph = group->graph, .holder = group->holder, .growth = group->growth});
        each (one, group->held)
            if ((*one)->graph == line->holder->graph)
                push(line->held, *one);
    }
    each (line, lines) {
        finding *found =
            push(result->findings, describe_kept_graph(state->context, &state->all, line));
        each (group, state->suspects)
            if (group->growth != NULL &&
                blamed_line(state, group) == frame_line_key(found->location))
                add_rank_of(&found->ranks, state->context, group->graph->process);
        free(line->held.items);
    }
    table_free(lines);
}

void find_kept_graphs(analysis_context *context, report *result)
{
    additions_search state = {
        .context = context,
        .state = context->has_ended        ? JOB_ENDED
                 : result->job.is_complete ? JOB_CUT_SHORT
                                           : JOB_RUNNING,
        .all = climbers_load(context->capture),
    };
    gather(&state);
    each (group, state.suspects)
        judge(&state, group);
    sort(state.suspects, by_length);
    report_growth(&state, result);
    doubt_the_unjudged(&state, result);
    each (group, state.suspects)
        free(group->held.items);
    table_free(state.suspects);
    table_free(state.all);
    map_free(&state.served_by_line);
}
