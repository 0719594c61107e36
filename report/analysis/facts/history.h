/* A job's additions to its graphs, arranged for the rules.
 *
 * A site is one call stack. A birth is one recorded addition of nodes, traces or compiles. A round
 * is all that one thread adds to one graph between two of its runs. A signature is one combination
 * of feeds and fetches. The structures refer to each other by index. */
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
    int64_t parent;       /* the graph that a forked child inherited, or 0 */
    int64_t runs_before;  /* the process's runs when it was opened */
    int64_t process_runs; /* the process's runs in all */
    int64_t opened_ns;
    int64_t first_run; /* numbers in the process, from 1; 0 if it never ran */
    int64_t last_run;
    int64_t runs; /* of its busiest signature: loading ten weights is not ten uses */
    int64_t prepare_ns;
    int64_t added;
    int64_t size; /* more than `added` if a forked child inherited it */
    int64_t bytes;
    int64_t uses;    /* the sum of its rounds' uses */
    bool has_growth; /* set by find_additions */
} graph_history;

/* Says that a node of the round works on the older node at `position`. */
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

    /* These times are of the runs that had to take in the round's nodes, or plan for them. */
    int64_t latency_ns;
    int64_t lost_ns;    /* what is known to be overhead */
    int64_t one_off_ns; /* execution of plans that ran once, part of which is overhead */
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
    int64_t transient; /* how many of `added` do not count towards the graph's size */
    int64_t bytes;
    bool is_late;
    bool is_growing; /* the site bloats some graph; set by find_additions */
    const char *cause;
    time_range during; /* from its first birth to its last */
    op_counts ops;
    ARRAY(round_share) shares;
} site_additions;

typedef struct history {
    TABLE(graph_history) graphs; /* by id, without the bodies of functions */
    ARRAY(round_history) rounds;
    TABLE(site_additions) additions;
} history;

/* Reads the history from the capture. `strings` owns its strings. The time that this takes is in
 * proportion to the births, however many runs there are. */
void history_load(history *past, store *capture, pool *strings);

void history_free(history *past);

#endif
