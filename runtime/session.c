/* A session: checks each request, and finds or makes the plan for it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/core/graph.h"
#include "runtime/plan/plan.h"

enum {
    FIRST_BUCKET_COUNT = 16 /* a power of two */
};

typedef struct cached_plan {
    struct cached_plan *next;
    mf_plan *plan;
    gb_plan summary;
    char label[64];
} cached_plan;

struct mf_session {
    mf_graph *graph;
    gb_session watched;
    mf_states states;
    cached_plan **buckets;
    size_t bucket_count, plan_count;
};

static cached_plan **bucket_for(const mf_session *session, uint64_t key)
{
    return &session->buckets[key & (session->bucket_count - 1)];
}

static void insert_plan(mf_session *session, cached_plan *cached)
{
    cached_plan **bucket = bucket_for(session, cached->summary.key);
    cached->next = *bucket;
    *bucket = cached;
}

static bool add_buckets(mf_session *session)
{
    size_t old_count = session->bucket_count;
    size_t count = old_count > 0 ? 2 * old_count : FIRST_BUCKET_COUNT;
    cached_plan **old = session->buckets, **buckets = mf_allocate(count, sizeof *buckets);
    if (buckets == NULL)
        return false;
    session->buckets = buckets;
    session->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (cached_plan *cached; (cached = old[i]) != NULL; insert_plan(session, cached))
            old[i] = cached->next;
    }
    free(old);
    return true;
}

mf_session *mf_session_on(mf_graph *graph, mf_device *device)
{
    mf_session *session = mf_allocate(1, sizeof *session);
    if (session == NULL || !add_buckets(session)) {
        free(session);
        device->close(device);
        return NULL;
    }
    graph->holders++;
    session->graph = graph;
    session->states.device = device;
    session->watched = gb_session_open(&graph->watched);
    return session;
}

mf_session *mf_session_new_on(mf_graph *graph, const char *device)
{
    mf_device *opened = graph != NULL ? mf_device_open(device) : NULL;
    return opened != NULL ? mf_session_on(graph, opened) : NULL;
}

mf_session *mf_session_new(mf_graph *graph)
{
    return mf_session_new_on(graph, "cpu");
}

void mf_session_free(mf_session *session)
{
    if (session == NULL)
        return;
    for (size_t i = 0; i < session->bucket_count; i++) {
        for (cached_plan *cached; (cached = session->buckets[i]) != NULL; free(cached)) {
            session->buckets[i] = cached->next;
            mf_plan_free(cached->plan);
        }
    }
    free(session->buckets);
    mf_states_free(&session->states);
    session->states.device->close(session->states.device);
    gb_session_close(&session->watched);
    mf_graph_free(session->graph);
    free(session);
}

mf_graph *mf_graph_of(const mf_session *session)
{
    return session != NULL ? session->graph : NULL;
}

mf_states *mf_session_states(const mf_session *session)
{
    return (mf_states *)&session->states;
}

static bool check_node(const mf_session *session, const mf_node *node, const char *role, int index)
{
    if (node == NULL)
        return false;
    const char *fault = node->graph != session->graph ? "is a node of another graph"
                        : node->scope != NULL         ? "was built inside a loop"
                        : node->op == &mf_queue_op    ? "is a queue, not a tensor"
                                                      : NULL;
    return fault == NULL || mf_fail("%s: %s %d %s", mf_label(node).text, role, index + 1, fault);
}

static bool check_feed(const mf_feed *feed)
{
    const mf_value *wanted = &feed->node->value;
    const mf_tensor *given = &feed->value;
    if (feed->node->op == &mf_variable_op)
        return mf_fail("a variable cannot be fed; assign it");
    if (!mf_check_tensor(given->type, &given->shape, false))
        return false;
    if (given->type != wanted->type || !mf_shapes_agree(&given->shape, &wanted->shape))
        return mf_fail("it takes %s, but was fed %s",
                       mf_form_format(wanted->type, wanted->shape).text,
                       mf_form_format(given->type, given->shape).text);
    return given->data != NULL || mf_element_count(&given->shape) == 0 ||
           mf_fail("the feed has no data");
}

static bool check_request(const mf_session *session, const mf_request *request)
{
    if (request->fetch_count <= 0 || request->fetches == NULL)
        return mf_fail("mf_run: there is nothing to fetch");
    if (request->feed_count < 0 || (request->feed_count > 0 && request->feeds == NULL))
        return mf_fail("mf_run: there is no list of %d feeds", request->feed_count);
    for (int i = 0; i < request->fetch_count; i++)
        if (!check_node(session, request->fetches[i], "fetch", i))
            return false;
    for (int i = 0; i < request->feed_count; i++) {
        if (!check_node(session, request->feeds[i].node, "feed", i))
            return false;
        if (!check_feed(&request->feeds[i]))
            return mf_blame(mf_label(request->feeds[i].node).text);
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
    if (session->plan_count == session->bucket_count && !add_buckets(session))
        return NULL;
    cached_plan *cached = mf_allocate(1, sizeof *cached);
    if (cached == NULL || (cached->plan = mf_plan_new(request, &session->states)) == NULL) {
        free(cached);
        return NULL;
    }
    size_t used = 0;
    for (int i = 0; i < request->fetch_count && used < sizeof cached->label; i++) {
        const mf_node *fetch = request->fetches[i];
        used += (size_t)snprintf(cached->label + used, sizeof cached->label - used, "%s%s",
                                 i > 0 ? ", " : "",
                                 fetch->name != NULL ? fetch->name : mf_label(fetch).text);
    }
    cached->summary = summary;
    cached->summary.label = cached->label;
    insert_plan(session, cached);
    session->plan_count++;
    return cached;
}

static bool run_request(mf_session *session, const mf_request *request, mf_tensor *results)
{
    gb_run run = gb_run_begin(&session->watched);
    gb_plan summary = summarise(request);
    cached_plan *cached = *bucket_for(session, summary.key);
    while (cached != NULL && !mf_plan_serves(cached->plan, request))
        cached = cached->next;
    if (cached == NULL) {
        if ((cached = make_plan(session, request, summary)) == NULL)
            return mf_blame("mf_run");
        gb_run_prepared(&run);
    }
    bool ok = mf_plan_run(cached->plan, request->feeds, results);
    mf_plan_measure(cached->plan, &cached->summary);
    gb_run_end(&run, &cached->summary, session->graph->size);
    return ok;
}

bool mf_run(mf_session *session, const mf_feed *feeds, int feed_count, mf_node *const *fetches,
            int fetch_count, mf_tensor *results)
{
    mf_request request = {feeds, feed_count, fetches, fetch_count};
    int callers_errno = errno; /* which libm sets on an overflow */
    bool ok = session != NULL && check_request(session, &request) &&
              mf_is_at_hand(session->states.device) && run_request(session, &request, results);
    errno = callers_errno;
    return ok;
}
