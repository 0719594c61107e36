/* The spool's records of autograd nodes, which are too many for a record each. They hold running
 * sums for one site, and each replaces the last. Part of format.h.
 *
 * A site is one call stack. Its births fall into steps, by each of two clocks. A node is retained
 * once it has outlived a whole later step, and a period of growth lasts from when the number of
 * retained nodes first rises until it has fallen back. */
#ifndef GB_SPOOL_AUTOGRAD_H
#define GB_SPOOL_AUTOGRAD_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers that shape the counting, which has to be done in the probe. Those that judge the
 * counts are in report/analysis/facts/thresholds.h. */
enum {
    /* A period ends when one in this many of its nodes has gone. Not all need go: a variable may
     * well hold the last epoch's graph all through the next. */
    GB_FALL_ONE_IN = 3,

    /* A period was consumed if backward came for one in this many of its nodes. */
    GB_CONSUMED_ONE_IN = 3,

    /* A loop that uses no parameter gets a forward step after this many births at one site. */
    GB_LONGEST_FORWARD_STEP = 256,

    /* What retains a site's nodes is sought after this many rises, and again each time that the
     * period is GB_SEARCH_FACTOR times as long, up to the last. Every unrolled loop grows for a few
     * forward steps.
     */
    GB_FIRST_BACKWARD_SEARCH = 1,
    GB_FIRST_FORWARD_SEARCH = 16,
    GB_SEARCH_FACTOR = 4,
    GB_LAST_SEARCH = 256,

    /* Likewise for its storages, once they have risen this often and to this height. */
    GB_FIRST_BYTE_SEARCH = 4,
    GB_LEAST_SEARCHED_BYTES = 1 << 20,

    /* A site with this many roots is a retainer, even if another retains most of its nodes. */
    GB_MANY_ROOTS = 12,
};

typedef enum gb_clock {
    GB_CLOCK_BACKWARD, /* ticks when a backward pass of the thread ends */
    GB_CLOCK_FORWARD,  /* ticks when a site uses a parameter again, as a loop over data does */
    GB_CLOCKS
} gb_clock;

typedef struct gb_site_stats_record {
    uint64_t graph;
    uint64_t site;
    uint64_t time_ns;
    uint64_t live;
    uint64_t bytes;          /* of the storages that its live nodes were the first to save */
    uint64_t backpropagated; /* how many of its nodes a backward pass has ever reached */
    uint64_t in_pass;        /* how many were in the process's largest pass */
    uint64_t source;         /* the site of its nodes' deepest input, or 0 */
    uint64_t retainer;       /* the site whose nodes keep its old ones, perhaps itself, or 0 */
    uint64_t next_user;      /* the site that built on its nodes a step later, or 0 */
    uint64_t reachable;      /* the most steps of which the program could reach a node */
    uint64_t models;         /* how many different parameters those nodes were last built on */
    uint64_t garbage;        /* the most nodes that only waited for the cycle collector */
    int64_t change;          /* in `live`, since the last such record */
} gb_site_stats_record;

/* `count` more nodes of one kind. Tail: op. */
typedef struct gb_op_count_record {
    uint64_t graph;
    uint64_t site;
    uint64_t count;
} gb_op_count_record;

typedef struct gb_period {
    uint64_t first_step;  /* the number of the step at which it first rose, from 1 */
    uint64_t steps;       /* from that one on */
    uint64_t rises;       /* steps at which more nodes were retained than ever in this period */
    uint64_t stall;       /* steps since the last of those */
    uint64_t deepenings;  /* rises at which its nodes reached back over more steps than before */
    uint64_t sums;        /* those at which a node's deepest input was its own like, a step older */
    uint64_t height;      /* the most that was retained, beyond what was at its start */
    uint64_t consumed;    /* how much of the retained a backward pass came for */
    uint64_t freed;       /* and how much died */
    uint64_t first_bytes; /* these four are as at the first rise and the last */
    uint64_t last_bytes;
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t last_run; /* the process's backward passes at the last step */
} gb_period;

typedef enum gb_period_role {
    GB_PERIOD_CURRENT,
    GB_PERIOD_DROPPED,  /* the longest of those that ended with no backward pass coming for them */
    GB_PERIOD_CONSUMED, /* the longest of the others */
    GB_PERIOD_ROLES
} gb_period_role;

typedef struct gb_period_record {
    uint64_t graph;
    uint64_t site;
    uint32_t clock;
    uint32_t role;
    uint64_t times; /* how many periods have had this role's ending */
    gb_period period;
} gb_period_record;

static inline bool gb_is_consumed(uint64_t height, uint64_t consumed)
{
    return GB_CONSUMED_ONE_IN * consumed >= height;
}

#endif
