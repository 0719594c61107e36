#include "probes/recorder/recorder.h"

#include "probes/base/guest.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/finalize.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"

static GB_THREAD_LOCAL struct {
    uint32_t number; /* unlike a thread id, never used again */
    bool has_added;
    uint64_t last_run_end_ns;
} this_thread;

uint32_t gb_thread_number(void)
{
    static _Atomic uint32_t threads;
    if (this_thread.number == 0)
        this_thread.number = ++threads;
    return this_thread.number;
}

static uint64_t fresh_key(void)
{
    static _Atomic uint64_t issued;
    return gb_key(gb_hash(gb_hash(0, ++issued), 0));
}

/* Graphs and sessions are defined before every use, not only when they are opened: a forked child
 * goes on using its parent's, in a stream that has not heard of them. */
static void define_graph_of(const gb_graph *graph, gb_site site, const char *unit)
{
    if (gb_is_defined(graph->key))
        return;
    gb_graph_record record = {graph->key, site, gb_now_ns()};
    if (GB_LOG(GB_RECORD_GRAPH, GB_BODY(record), gb_text(graph->runtime), gb_text(unit)))
        gb_mark_defined(graph->key);
}

static void define_graph(const gb_graph *graph, gb_site site)
{
    define_graph_of(graph, site, "nodes");
}

GB_COLD static void record_session(const gb_session *session, gb_site site)
{
    define_graph(&session->graph, GB_SITE_UNKNOWN);
    gb_session_record record = {session->key, session->graph.key, site, gb_now_ns()};
    if (GB_LOG(GB_RECORD_SESSION, GB_BODY(record)))
        gb_mark_defined(session->key);
}

static void define_session(const gb_session *session, gb_site site)
{
    if (!gb_is_defined(session->key))
        record_session(session, site);
}

static void record_change(gb_record_kind kind, uint64_t key)
{
    gb_change_record record = {key, gb_now_ns()};
    GB_LOG(kind, GB_BODY(record));
}

void gb_record_graph_open(gb_graph *graph, gb_site site)
{
    graph->key = fresh_key();
    gb_finalize_open(graph->key);
    define_graph(graph, site);
}

void gb_record_graph_use(const gb_graph *graph)
{
    define_graph(graph, GB_SITE_UNKNOWN);
}

void gb_record_graph_of(const gb_graph *graph, const char *unit)
{
    define_graph_of(graph, GB_SITE_UNKNOWN, unit);
}

void gb_record_graph_traced(const gb_graph *graph)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    record_change(GB_RECORD_GRAPH_TRACED, graph->key);
}

void gb_record_graph_close(const gb_graph *graph)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    record_change(GB_RECORD_GRAPH_CLOSED, graph->key);
    gb_finalize_close(graph->key);
}

void gb_record_addition(const gb_graph *graph, gb_site site, const gb_node *node,
                        const gb_cause *cause)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    gb_birth_record record = {
        .graph = graph->key,
        .site = site,
        .time_ns = gb_now_ns(),
        .position = node->position,
        .target = node->target,
        .bytes = node->bytes,
        .count = 1,
        .thread = gb_thread_number(),
    };
    if (cause == NULL)
        GB_LOG(GB_RECORD_BIRTH, GB_BODY(record), gb_text(node->op));
    else
        GB_LOG(GB_RECORD_BIRTH_WITH_CAUSE, GB_BODY(record), gb_text(node->op), gb_text(cause->code),
               gb_text(cause->function), gb_text(cause->scope), gb_text(cause->subject),
               gb_text(cause->detail));
    this_thread.has_added = true;
}

void gb_stop_if_final(const gb_graph *graph, gb_site site)
{
    if (gb_is_final(graph->key)) {
        gb_stop_record stop = {site};
        GB_LOG(GB_RECORD_STOP, GB_BODY(stop));
        gb_job_stop();
    }
}

void gb_record_birth(const gb_graph *graph, gb_site site, const gb_node *node,
                     const gb_cause *cause)
{
    gb_record_addition(graph, site, node, cause);
    gb_stop_if_final(graph, site);
}

void gb_record_session_open(gb_session *session, gb_site site)
{
    session->key = fresh_key();
    define_session(session, site);
}

void gb_record_session_close(const gb_session *session)
{
    define_session(session, GB_SITE_UNKNOWN);
    record_change(GB_RECORD_SESSION_CLOSED, session->key);
}

static uint64_t signature_key(const gb_graph *graph, uint64_t plan_key)
{
    return gb_key(gb_hash(gb_hash(graph->key, plan_key), 0));
}

GB_HOT bool gb_plan_is_recorded(const gb_graph *graph, uint64_t key)
{
    return gb_is_defined(signature_key(graph, key));
}

void gb_record_plan(const gb_graph *graph, const gb_plan *plan, gb_site site)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    gb_signature_record record = {
        signature_key(graph, plan->key), graph->key, site, plan->newest, plan->nodes, plan->bytes};
    if (GB_LOG(GB_RECORD_SIGNATURE, GB_BODY(record), gb_text(plan->label)))
        gb_mark_defined(record.key);
}

GB_HOT void gb_record_run(const gb_run *run, uint64_t end_ns, uint64_t plan_key,
                          uint64_t graph_size)
{
    define_session(run->session, GB_SITE_UNKNOWN);
    uint64_t idle_since_ns = this_thread.last_run_end_ns;
    gb_run_record record = {
        .session = run->session->key,
        .signature = signature_key(&run->session->graph, plan_key),
        .begin_ns = run->begin_ns,
        .prepare_ns = run->prepare_ns,
        .execute_ns = end_ns - run->begin_ns - run->prepare_ns,
        .gap_ns =
            idle_since_ns != 0 && idle_since_ns < run->begin_ns ? run->begin_ns - idle_since_ns : 0,
        .graph_size = graph_size,
        .thread = gb_thread_number(),
        .follows_birth = this_thread.has_added,
    };
    GB_LOG(GB_RECORD_RUN, GB_BODY(record));
    this_thread.has_added = false;
    this_thread.last_run_end_ns = end_ns;
    gb_finalize_count_run(run->session->graph.key);
}

void gb_record_loop_wait(const gb_graph *graph, gb_site site, uint64_t position, const char *op)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    gb_loop_wait_record record = {graph->key, site, position};
    GB_LOG(GB_RECORD_LOOP_WAIT, GB_BODY(record), gb_text(op));
}

/* A graph that leaks would otherwise fill the capture with names. */
void gb_record_node_name(const gb_graph *graph, uint64_t position, const char *name)
{
    const char *slash = position <= GB_MOST_SCOPED_NODES ? strrchr(name, '/') : NULL;
    if (slash == NULL || slash == name || slash - name >= GB_MAX_TEXT)
        return;
    define_graph(graph, GB_SITE_UNKNOWN);
    gb_node_scope_record record = {graph->key, position};
    GB_LOG(GB_RECORD_NODE_SCOPE, GB_BODY(record), ((gb_part){name, (size_t)(slash - name), true}));
}

void gb_record_gradient(const gb_graph *graph, uint64_t position, uint64_t forward)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    gb_gradient_record record = {graph->key, position, forward};
    GB_LOG(GB_RECORD_GRADIENT, GB_BODY(record));
}

void gb_record_op_time(const gb_graph *graph, uint64_t position, uint64_t calls, uint64_t time_ns)
{
    define_graph(graph, GB_SITE_UNKNOWN);
    gb_op_time_record record = {graph->key, position, calls, time_ns};
    GB_LOG(GB_RECORD_OP_TIME, GB_BODY(record));
}

void gb_record_gpu_work(const gb_gpu_work_record *work, const char *name)
{
    GB_LOG(GB_RECORD_GPU_WORK, GB_BODY(*work), gb_text(name));
}

void gb_record_gpu_health(uint64_t dropped, const char *problem)
{
    gb_gpu_health_record record = {dropped};
    GB_LOG(GB_RECORD_GPU_HEALTH, GB_BODY(record), gb_text(problem));
}

void gb_record_use(const char *runtime)
{
    uint64_t key = gb_key(gb_hash(GB_RECORD_USE, (uintptr_t)runtime));
    if (gb_is_defined(key))
        return;
    gb_use_record record = {gb_now_ns()};
    if (GB_LOG(GB_RECORD_USE, GB_BODY(record), gb_text(runtime)))
        gb_mark_defined(key);
}

void gb_record_inconclusive(gb_inconclusive_reason reason, const char *message)
{
    static const char *const codes[] = {
        [GB_REASON_UNOBSERVED] = "unobserved",
        [GB_REASON_CROSS_CHECK] = "cross-check-failed",
    };
    uint64_t key = gb_key(gb_hash_text(GB_RECORD_INCONCLUSIVE, message));
    if (gb_is_defined(key))
        return;
    gb_inconclusive_record record = {gb_now_ns()};
    if (GB_LOG(GB_RECORD_INCONCLUSIVE, GB_BODY(record), gb_text(codes[reason]), gb_text(message)))
        gb_mark_defined(key);
}
