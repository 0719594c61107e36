/* A session: the values of a graph's variables, and the plans that it has made. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/plan.h"
#include "runtime/shape.h"

enum {
    BUCKETS = 1024
};

typedef struct cached_plan {
    struct cached_plan *next;
    mf_plan *plan;
    gb_plan watched;
    char label[64];
} cached_plan;

typedef struct held_variable {
    struct held_variable *next;
    const mf_node *node;
    mf_value value;
} held_variable;

struct mf_session {
    mf_graph *graph;
    gb_session watched;
    cached_plan *plans[BUCKETS];
    held_variable *variables[BUCKETS];
};

mf_session *mf_session_new(mf_graph *graph)
{
    mf_session *session = graph != NULL ? mf_allocate(1, sizeof *session) : NULL;
    if (session == NULL)
        return NULL;
    graph->holders++;
    session->graph = graph;
    session->watched = gb_session_open(&graph->watched);
    return session;
}

void mf_session_free(mf_session *session)
{
    if (session == NULL)
        return;
    for (size_t i = 0; i < BUCKETS; i++) {
        for (cached_plan *cached; (cached = session->plans[i]) != NULL; free(cached)) {
            session->plans[i] = cached->next;
            mf_plan_free(cached->plan);
        }
        for (held_variable *held; (held = session->variables[i]) != NULL; free(held)) {
            session->variables[i] = held->next;
            free(held->value.data);
        }
    }
    gb_session_close(&session->watched);
    mf_graph_free(session->graph);
    free(session);
}

static mf_value *find_variable(void *session, const mf_node *variable)
{
    held_variable **link = &((mf_session *)session)->variables[variable->index % BUCKETS];
    while (*link != NULL && (*link)->node != variable)
        link = &(*link)->next;
    if (*link == NULL && (*link = mf_allocate(1, sizeof **link)) != NULL)
        **link = (held_variable){NULL, variable, variable->value};
    return *link != NULL ? &(*link)->value : NULL;
}

static bool check_node(const mf_session *session, const mf_node *node, const char *role, int index)
{
    return node != NULL &&
           (node->graph == session->graph ||
            mf_fail("%s: %s %d is a node of another graph", node->op->name, role, index + 1));
}

static bool check_feed(const mf_feed *feed)
{
    const mf_value *wanted = &feed->node->value;
    const mf_tensor *given = &feed->value;
    if (feed->node->op == &mf_variable_op)
        return mf_fail("a variable cannot be fed; assign it");
    if (!mf_check_tensor(given->type, given->shape, false))
        return false;
    if (given->type != wanted->type || !mf_shapes_agree(given->shape, wanted->shape))
        return mf_fail("it takes %s %s, but was fed %s %s", mf_type_name(wanted->type),
                       mf_shape_format(wanted->shape).text, mf_type_name(given->type),
                       mf_shape_format(given->shape).text);
    return given->data != NULL || mf_fail("the feed has no data");
}

static bool check_request(const mf_session *session, const mf_request *request)
{
    if (request->fetch_count <= 0 || request->feed_count < 0)
        return mf_fail("a run needs at least one fetch, and zero or more feeds");
    for (int i = 0; i < request->fetch_count; i++)
        if (!check_node(session, request->fetches[i], "fetch", i))
            return false;
    for (int i = 0; i < request->feed_count; i++) {
        if (!check_node(session, request->feeds[i].node, "feed", i))
            return false;
        if (!check_feed(&request->feeds[i]))
            return mf_blame(request->feeds[i].node->op->name);
    }
    return true;
}

static void include_node(gb_plan *summary, const mf_node *node)
{
    summary->key = (summary->key + node->index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    summary->key ^= summary->key >> 32;
    if (node->index >= summary->newest)
        summary->newest = node->index + 1;
}

static gb_plan summarise(const mf_request *request)
{
    gb_plan summary = {.key = (uint64_t)request->feed_count << 32};
    for (int i = 0; i < request->feed_count; i++)
        include_node(&summary, request->feeds[i].node);
    for (int i = 0; i < request->fetch_count; i++)
        include_node(&summary, request->fetches[i]);
    return summary;
}

static cached_plan *make_plan(mf_session *session, const mf_request *request, gb_plan summary)
{
    cached_plan *cached = mf_allocate(1, sizeof *cached);
    if (cached == NULL || (cached->plan = mf_plan_new(request, find_variable, session)) == NULL) {
        free(cached);
        return NULL;
    }
    size_t used = 0;
    for (int i = 0; i < request->fetch_count && used < sizeof cached->label; i++)
        used += (size_t)snprintf(cached->label + used, sizeof cached->label - used, "%s%s_%zu",
                                 i > 0 ? ", " : "", request->fetches[i]->op->name,
                                 request->fetches[i]->index + 1);
    cached->watched = summary;
    cached->watched.label = cached->label;
    cached->next = session->plans[summary.key % BUCKETS];
    return session->plans[summary.key % BUCKETS] = cached;
}

bool mf_run(mf_session *session, const mf_feed *feeds, int feed_count, mf_node *const *fetches,
            int fetch_count, mf_tensor *results)
{
    mf_request request = {feeds, feed_count, fetches, fetch_count};
    if (session == NULL || !check_request(session, &request))
        return false;
    gb_run run = gb_run_begin(&session->watched);
    gb_plan summary = summarise(&request);
    cached_plan *cached = session->plans[summary.key % BUCKETS];
    while (cached != NULL && !mf_plan_serves(cached->plan, &request))
        cached = cached->next;
    if (cached == NULL) {
        if ((cached = make_plan(session, &request, summary)) == NULL)
            return false;
        gb_run_prepared(&run);
    }
    bool ok = mf_plan_run(cached->plan, feeds, results);
    gb_run_end(&run, &cached->watched, session->graph->size);
    return ok;
}
