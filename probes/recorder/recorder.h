/* The events that every adapter translates its runtime into. Any thread may call these. None
 * fails, changes errno or calls into Python, so they may be called under an adapter's lock. */
#ifndef GB_RECORDER_RECORDER_H
#define GB_RECORDER_RECORDER_H

#include <stdbool.h>

#include "probes/include/graphbloat.h"
#include "probes/spool/format.h"

/* The key of a call stack: see stacks/site.h. */
typedef uint64_t gb_site;
#define GB_SITE_UNKNOWN ((gb_site)0)

/* What events call this thread: never 0, and never used again. */
uint32_t gb_thread_number(void);

/* Gives `graph`, whose runtime is set, its key. */
void gb_record_graph_open(gb_graph *graph, gb_site site);

/* Lets later events name the graph by its key alone. */
void gb_record_graph_use(const gb_graph *graph);

/* For a graph of another unit than nodes, whose key the adapter chooses. Call it before each use:
 * a forked child must define the graph again. */
void gb_record_graph_of(const gb_graph *graph, const char *unit);

/* The graph is the body of a function, or its runtime's scratch space, unless a session opens it.
 */
void gb_record_graph_traced(const gb_graph *graph);

void gb_record_graph_close(const gb_graph *graph);

/* Why a unit was added. report/model/causes.c has the codes, and the sentence that each one's
 * values go into. A value that the sentence does not need may be NULL. */
typedef struct gb_cause {
    const char *code;
    const char *function;
    const char *scope;   /* where the subject is, such as "argument" or "global" */
    const char *subject; /* what changed, such as "batch['mask']" */
    const char *detail;  /* how, such as "(8,) -> (9,)" */
} gb_cause;

/* `cause` may be NULL. */
void gb_record_birth(const gb_graph *graph, gb_site site, const gb_node *node,
                     const gb_cause *cause);

/* The two halves of gb_record_birth, for units that --finalize does not always apply to. */
void gb_record_addition(const gb_graph *graph, gb_site site, const gb_node *node,
                        const gb_cause *cause);
void gb_stop_if_final(const gb_graph *graph, gb_site site);

/* Gives `session`, whose graph is set, its key. */
void gb_record_session_open(gb_session *session, gb_site site);

void gb_record_session_close(const gb_session *session);

/* Whether gb_record_plan can be left out for the plan with this key. */
bool gb_plan_is_recorded(const gb_graph *graph, uint64_t key);

void gb_record_plan(const gb_graph *graph, const gb_plan *plan, gb_site site);

void gb_record_run(const gb_run *run, uint64_t end_ns, uint64_t plan_key, uint64_t graph_size);

void gb_record_loop_wait(const gb_graph *graph, gb_site site, uint64_t position, const char *op);

/* `name` is a node's, as in "encoder/dense/MatMul". All before its last slash is its scope. */
void gb_record_node_name(const gb_graph *graph, uint64_t position, const char *name);
void gb_record_gradient(const gb_graph *graph, uint64_t position, uint64_t forward);
void gb_record_op_time(const gb_graph *graph, uint64_t position, uint64_t calls, uint64_t time_ns);

void gb_record_gpu_work(const gb_gpu_work_record *work, const char *name);

/* `problem` is a sentence, or NULL. */
void gb_record_gpu_health(uint64_t dropped, const char *problem);

/* The runtime, named by a string literal, works where we would see it build. That is enough for a
 * job which builds nothing to be clean. It is recorded once, and is cheap to call at every op. */
void gb_record_use(const char *runtime);

typedef enum gb_inconclusive_reason {
    GB_REASON_UNOBSERVED,
    GB_REASON_CROSS_CHECK,
} gb_inconclusive_reason;

/* Keeps the capture from being called clean. The same `message` is recorded once. */
void gb_record_inconclusive(gb_inconclusive_reason reason, const char *message);

#endif
