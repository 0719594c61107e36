/* Finds the autograd graphs that keep growing. Only a site that holds its own nodes is judged, and
 * it answers for all that those keep alive. Each of its holders then gets a finding. */
#include "report/analysis/autograd/finding.h"
#include "report/analysis/facts/thresholds.h"
#include "report/base/strings.h"

typedef ARRAY(size_t) group_numbers;

typedef struct graph_search {
    analysis_context *context;
    tensor_facts *tensors;
    autograd_sites all;
    map consumed_by_line; /* the longest consumed period by forward steps */
    TABLE(group_numbers)
    groups_of_site; /* by process and site. Each block has a graph of its own. */
    TABLE(retained_group) groups;
} graph_search;

static uint64_t line_of(const graph_search *state, int64_t site)
{
    return frame_line_key(site_location(&state->context->sites, site));
}

static const autograd_site *final_retainer(const autograd_sites *all, const autograd_site *one)
{
    for (int hops = 0; hops < MOST_HOPS && one != NULL; hops++) {
        if (one->retainer == one->site)
            return one;
        one = autograd_site_beside(all, one, one->retainer);
    }
    return NULL;
}

static void gather(graph_search *state)
{
    each (one, state->all) {
        int64_t consumed = longest_consumed_period(one, CLOCK_FORWARD);
        uint64_t line =
            consumed > 0 ? key_pair((uint64_t)one->graph, line_of(state, one->site)) : 0;
        if (consumed > map_get(&state->consumed_by_line, line))
            map_put(&state->consumed_by_line, line, consumed);
        const graph_history *graph = table_find(state->context->past.graphs, one->graph);
        if (one->retainer == 0 || graph == NULL)
            continue;
        const autograd_site *retainer = final_retainer(&state->all, one);
        retainer = retainer != NULL ? retainer : one;
        retained_group *group =
            table_get(state->groups, (uintptr_t)retainer, {.graph = graph, .retainer = retainer});
        push(group->held, one);
        group_numbers *numbers = table_get(
            state->groups_of_site, key_pair((uint64_t)graph->process, (uint64_t)one->site), {0});
        push(*numbers, (size_t)(group - state->groups.items));
    }
}

/* What is computed beside a rollout, or by the line that unrolls a forward in training, lives as
 * long as the nodes that backward does come for. */
static void find_consumed(const graph_search *state, const autograd_site *one,
                          int64_t longest[STEP_CLOCKS])
{
    longest[CLOCK_FORWARD] = map_get(&state->consumed_by_line,
                                     key_pair((uint64_t)one->graph, line_of(state, one->site)));
    for (int hops = 0; hops < MOST_HOPS && one != NULL; hops++) {
        for (step_clock clock = 0; clock < STEP_CLOCKS; clock++)
            if (longest_consumed_period(one, clock) > longest[clock])
                longest[clock] = longest_consumed_period(one, clock);
        one = autograd_site_beside(&state->all, one, one->source);
    }
}

/* One forward may be followed by a pass for each task. Their losses pile up until the next forward,
 * but all rest on that one, so its site has no period. */
static bool shares_each_forward(const graph_search *state, const autograd_site *one)
{
    const period *tasks = &one->periods[CLOCK_BACKWARD][PERIOD_DROPPED];
    if (tasks->times < 2 || period_iterations(tasks) > LONGEST_WINDOW)
        return false;
    for (int hops = 0; hops < MOST_HOPS && one != NULL; hops++) {
        const period *own = one->periods[CLOCK_BACKWARD];
        if (own[PERIOD_CURRENT].rises == 0 && own[PERIOD_DROPPED].rises == 0)
            return one->next_user != 0 && one->backpropagated >= tasks->times;
        one = autograd_site_beside(&state->all, one, one->source);
    }
    return false;
}

/* torch.compile traces with fake tensors, and keeps some of their nodes with each compile. */
static bool is_in_compiler(const graph_search *state, const autograd_site *one)
{
    frames stack = site_look_up(&state->context->sites, one->site).stack;
    each (caller, stack)
        if (caller->file != NULL && ends_with(caller->file, "/torch/_dynamo/convert_frame.py"))
            return true;
    return false;
}

/* A site that sums up each epoch has too few steps to show that it keeps every step's graph. */
static void judge_sources(const graph_search *state, retained_group *group, const job_facts *facts)
{
    const autograd_site *one = group->retainer;
    int64_t own_rises = one->periods[CLOCK_BACKWARD][PERIOD_CURRENT].rises;
    for (int hops = 0; hops < MOST_HOPS && group->growth == NULL; hops++) {
        one = autograd_site_beside(&state->all, one, one->source);
        if (one == NULL || one->retainer != group->retainer->site)
            return;
        const period *growth = find_growth(one, facts);
        if (growth != NULL && growth->clock == CLOCK_BACKWARD && growth->rises > 2 * own_rises &&
            period_iterations(growth) >= SHORTEST_EPOCH) {
            group->retainer = one;
            group->growth = growth;
        }
    }
}

static job_facts facts_about(const graph_search *state, const autograd_site *one)
{
    job_facts facts = {.state = state->context->state};
    for (rows row = store_query(state->context->capture, "backward_passes", INTEGER(one->graph));
         rows_next(&row);)
        facts.runs = row_integer(&row, "all_runs");
    find_consumed(state, one, facts.longest_consumed);
    int64_t tasks = period_iterations(&one->periods[CLOCK_BACKWARD][PERIOD_DROPPED]);
    if (tasks > facts.longest_consumed[CLOCK_BACKWARD] && shares_each_forward(state, one))
        facts.longest_consumed[CLOCK_BACKWARD] = tasks;
    return facts;
}

/* The probe seeks retainers only so often, and cannot name one whose call stack is unknown. */
static bool grows_with_no_retainer(const graph_search *state, const autograd_site *one)
{
    bool has_grown = false;
    for (step_clock clock = 0; clock < STEP_CLOCKS; clock++)
        for (period_role role = PERIOD_CURRENT; role <= PERIOD_DROPPED; role++)
            has_grown |= period_iterations(&one->periods[clock][role]) >= SHORTEST_EPOCH;
    if (one->retainer != 0 || !has_grown || is_in_compiler(state, one))
        return false;
    job_facts facts = facts_about(state, one);
    return find_growth(one, &facts) != NULL;
}

static void report_unsearched_growth(const graph_search *state, report *result)
{
    each (one, state->all)
        if (state->context->state != JOB_RUNNING && grows_with_no_retainer(state, one)) {
            push(result->reasons,
                 {"unobserved",
                  "autograd nodes piled up, and what kept them was not found out: watch "
                  "that part of the job in a process of its own"});
            return;
        }
}

/* A holder belongs to the groups that its own tensors come from, or most of whose nodes it has. */
static void offer_holder(retained_group *group, holder *one, const holding *kept)
{
    holder_list *list = &group->holders;
    bool has_most = kept->site == group->retainer->site && 2 * kept->nodes > kept->all_nodes;
    if (one->has_graphs && (kept->tensors > 0 || has_most) &&
        (list->count == 0 || list->items[list->count - 1] != one))
        push(*list, one);
}

static void assign_holders(graph_search *state)
{
    each (one, state->tensors->holders)
        each (kept, one->holdings) {
            const group_numbers *numbers = table_find(
                state->groups_of_site, key_pair((uint64_t)one->process, (uint64_t)kept->site));
            for (size_t i = 0; numbers != NULL && state->groups.items != NULL && i < numbers->count;
                 i++)
                offer_holder(&state->groups.items[numbers->items[i]], one, kept);
        }
}

static bool was_found(const holder *one, const holder *other)
{
    return one->kind != HOLDER_NOT_FOUND || other->kind == HOLDER_NOT_FOUND;
}

static bool is_as_recent(const holder *one, const holder *other)
{
    return one->search >= other->search;
}

/* One that does not is a window, or an inner loop's list. */
static bool reaches_as_far_back(const holder *one, const holder *other)
{
    return one->age >= other->age - other->age / 4;
}

static bool lasts_as_long(const holder *one, const holder *other)
{
    return !one->is_in_call || other->is_in_call;
}

/* Drops each holder that another outdoes, by each test in turn. */
static void keep_true_holders(holder_list *list)
{
    static bool (*const tests[])(const holder *one, const holder *other) = {
        was_found, is_as_recent, reaches_as_far_back, lasts_as_long};
    for (size_t test = 0; test < COUNT_OF(tests); test++) {
        holder_list kept = {0};
        each (one, *list) {
            bool passes = true;
            each (other, *list)
                passes &= tests[test](*one, *other);
            if (passes)
                push(kept, *one);
        }
        free(list->items);
        *list = kept;
    }
}

static int64_t bytes_kept(const graph_search *state, const retained_group *group,
                          const period *growth)
{
    int64_t bytes = 0;
    each (one, group->holders)
        bytes += holder_bytes(state->tensors, *one, growth).all;
    if (group->holders.count > 0)
        return bytes;
    each (one, group->held)
        bytes += (*one)->periods[growth->clock][PERIOD_CURRENT].last_bytes;
    return bytes >= MUCH_SAVED_DATA ? bytes : 0;
}

static void add_facts_of_holders(const graph_search *state, const retained_group *group,
                                 job_facts *facts)
{
    facts->is_in_call = facts->is_window = facts->is_out_of_python = group->holders.count > 0;
    each (one, group->holders) {
        facts->is_in_call &= holder_is_in_call(state->context, *one);
        facts->is_window &= (*one)->bound > 0 && (*one)->bound <= LONGEST_WINDOW;
        facts->is_out_of_python &= (*one)->kind == HOLDER_NONE || holder_is_grad(*one);
    }
    for (step_clock clock = 0; clock < STEP_CLOCKS; clock++)
        for (period_role role = PERIOD_CURRENT; role <= PERIOD_DROPPED; role++)
            if (group->retainer->periods[clock][role].rises > 0)
                facts->bytes[clock][role] =
                    bytes_kept(state, group, &group->retainer->periods[clock][role]);
}

/* A compile may keep the graph of the inputs that it was shown. */
static bool compiler_may_hold(const graph_search *state, const retained_group *group)
{
    bool has_compiled = false, has_unknown_holder = false;
    each (graph, state->context->past.graphs)
        has_compiled |= graph->process == group->graph->process &&
                        equals(graph->unit, "compiles") &&
                        equals(graph->runtime, group->graph->runtime);
    each (one, group->holders)
        has_unknown_holder |= (*one)->kind == HOLDER_NONE || (*one)->kind == HOLDER_NOT_FOUND;
    return has_compiled && has_unknown_holder;
}

static void judge(const graph_search *state, retained_group *group)
{
    if (is_in_compiler(state, group->retainer))
        return;
    job_facts facts = facts_about(state, group->retainer);
    facts.compiler_may_hold = compiler_may_hold(state, group);
    keep_true_holders(&group->holders);
    add_facts_of_holders(state, group, &facts);
    group->growth = find_growth(group->retainer, &facts);
    if (group->growth == NULL && group->retainer->garbage == 0)
        judge_sources(state, group, &facts);
}

static int by_length(const void *left_suspect, const void *right_suspect)
{
    const retained_group *left = left_suspect, *right = right_suspect;
    int order = ORDER(right->growth != NULL ? right->growth->rises : 0,
                      left->growth != NULL ? left->growth->rises : 0);
    return order != 0 ? order : ORDER(left->retainer, right->retainer);
}

/* A process keeps only the latest search's holders, so a fault that recurs in several blocks may
 * have one in just some of them. */
static bool has_holder_in_another_block(const graph_search *state, const retained_group *group)
{
    if (group->holders.count > 0)
        return false;
    each (other, state->groups)
        if (other->growth != NULL && other->holders.count > 0 && other->graph != group->graph &&
            other->graph->process == group->graph->process &&
            line_of(state, other->retainer->site) == line_of(state, group->retainer->site))
            return true;
    return false;
}

void find_kept_graphs(analysis_context *context, tensor_facts *tensors, report *result)
{
    graph_search state = {
        .context = context, .tensors = tensors, .all = autograd_sites_load(context->capture)};
    gather(&state);
    assign_holders(&state);
    each (group, state.groups)
        judge(&state, group);
    sort(state.groups, by_length);
    kept_graph_list kept = {.context = context, .tensors = tensors, .sites = &state.all};
    each (group, state.groups)
        if (group->growth != NULL && !has_holder_in_another_block(&state, group))
            kept_graphs_add(&kept, group);
    kept_graphs_report(&kept, result);
    report_unsearched_growth(&state, result);
    each (group, state.groups) {
        free(group->held.items);
        free(group->holders.items);
    }
    table_free(state.groups);
    table_free(state.all);
    map_free(&state.consumed_by_line);
    each (numbers, state.groups_of_site)
        free(numbers->items);
    table_free(state.groups_of_site);
}
