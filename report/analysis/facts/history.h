/* A job's additions, arranged for judging.
 *
 * A round is what one thread adds to one graph between two of its runs. A trail is the rounds in
 * which one site added to one graph. Things refer to each other by index. */
#ifndef REPORT_ANALYSIS_FACTS_HISTORY_H
#define REPORT_ANALYSIS_FACTS_HISTORY_H

#include "report/base/table.h"
#include "report/model/report.h"
#include "report/store/store.h"

typedef struct graph_history {
    int64_t id;
    int64_t process;
    const char *runtime;
    const char *unit;
    int64_t site;
    int64_t parent;       /* the id of the graph that a forked child inherited it as, or 0 */
    int64_t runs_before;  /* the process's runs when it was opened */
    int64_t process_runs; /* and in the end */
    int64_t opened_ns;
    int64_t first_run; /* numbers in the process, from 1; 0 if it never ran */
    int64_t last_run;
    int64_t runs; /* of its busiest signature: loading ten weights is not ten uses */
    int64_t prepare_ns;
    int64_t added;
    int64_t size; /* more than `added` if a forked child inherited it */
    int64_t bytes;
    int64_t uses;    /* the sum over its rounds */
    bool has_growth; /* set by find_additions */
} graph_history;

/* A node of a round works on the older node at `position`. */
typedef struct node_reference {
    int64_t position;
    size_t additions_index;
} node_reference;

typedef struct round_history {
    size_t graph;
    int64_t runs_before;
    int64_t added;
    bool is_late; /* the graph had run before its last addition */
    ARRAY(node_reference) references;

    int64_t uses;        /* runs whose newest node is in this round */
    int64_t uses_before; /* the same for all earlier rounds of the graph */

    int64_t run_begin_ns; /* the run that ended it, and when that run's session closed, or 0 */
    int64_t session_closed_ns;

    /* The runs that had to take in or plan for its nodes. */
    int64_t latency_ns;
    int64_t lost_ns;    /* what is known to be overhead */
    int64_t one_off_ns; /* execution of plans that never ran again, which hides some more */
} round_history;

typedef struct round_share {
    size_t round;
    int64_t added;
} round_share;

typedef struct site_additions {
    size_t graph;
    int64_t site;
    int64_t first_position;
    int64_t added;
    int64_t transient; /* of those, how many are no part of the graph's size */
    int64_t bytes;
    bool is_late;
    bool is_growing; /* its site is growth in some graph; set by find_additions */
    const char *cause;
    time_range during; /* from its first birth to its last */
    op_counts ops;
    ARRAY(round_share) shares;
} site_additions;

typedef struct history {
    TABLE(graph_history) graphs; /* by id, less the bodies of functions */
    ARRAY(round_history) rounds;
    TABLE(site_additions) additions;
} history;

/* Strings go into `strings`. Takes time in proportion to the births, however many runs there are.
 */
void history_load(history *past, store *capture, pool *strings);

void history_free(history *past);

#endif
