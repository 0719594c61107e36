/* A table of PyTorch's autograd graph: an entry for each live node, and sums for each site that
 * makes them. One lock guards them all. Nothing calls Python or PyTorch while it is held, since
 * either may free a node. A forked child starts with an empty table. */
#ifndef GB_PYTORCH_NODE_TABLE_H
#define GB_PYTORCH_NODE_TABLE_H

#include <stdatomic.h>

#include "probes/base/address_index.h"
#include "probes/base/index.h"
#include "probes/base/slab.h"
#include "probes/base/small_vector.h"
#include "probes/base/spin_lock.h"
#include "probes/pytorch/abi.h"
#include "probes/pytorch/growth.h"
#include "probes/pytorch/profile/profile.h"
#include "probes/pytorch/storages.h"
#include "probes/recorder/recorder.h"

#define TORCH_RUNTIME "pytorch"
#define NO_MEMORY "memory ran out while PyTorch's autograd nodes were being counted"

typedef struct op_count {
    const node_type *type;
    uint64_t count; /* since the last flush */
    struct op_count *next;
} op_count;

/* A site, with all that we know of its nodes and storages. It is never freed, but may be
 * used again after node_table_clear. */
typedef struct site_stats {
    gb_site_stats_record record;
    bool is_changed;
    op_count *ops;
    uint32_t pass; /* the last one that reached its nodes, and how many it reached */
    uint64_t reached;
    growth_tracker growth[GB_CLOCKS];
    uint64_t next_search[GB_CLOCKS]; /* at this many rises */
    site_bytes bytes;
    uint64_t first_of_step;      /* the number of its first node in this forward step */
    bool is_out_of_reach;        /* a thorough search has not found what holds its roots */
    bool leaves_graphs_in_grads; /* it is a call of backward(create_graph=True) */
    struct site_stats *next;
    struct site_stats *next_changed;

    struct { /* scratch space for one search */
        struct site_stats *candidate;
        uint64_t lead;
        uint64_t roots;
        uint64_t own_roots;
        uint64_t garbage;
        uint64_t unexplained; /* roots that were neither reached nor garbage */
        uint64_t reachable;
        uint64_t models;
        uint32_t last_steps[GB_CLOCKS];
        bool is_carrier;
        bool has_holder;
        bool has_due_holder;
        uint32_t stand_in; /* the holder that it gets if it has none */
        uint32_t tip;      /* the walk's entry that is most like the tensor that it carries */
        uint64_t tip_rank;
    } search;
} site_stats;

/* Where a node stands by one clock. */
typedef struct stamp {
    uint64_t tick;
    uint32_t step;       /* of its site, or 0 once it no longer counts towards the retained */
    uint32_t span;       /* how many ticks its deepest chain of inputs crosses */
    site_stats *carrier; /* that made the input at the latest such crossing */
} stamp;

typedef struct node {
    address_link link;
    site_stats *site;
    cost *profiled; /* its site and its module, or NULL */
    const node_type *type;
    uint64_t number; /* table.work when it was born */
    stamp stamps[GB_CLOCKS];
    struct node *parameter; /* the leaf that its deepest chain of inputs used last, or NULL */
    uint32_t depth;
    uint32_t references; /* one while it lives, and one for each live node that has it as input */
    bool is_backpropagated;
    bool is_differentiated; /* by any pass, one with create_graph too */
    uint32_t awaited_by;    /* a pass that only wants the gradient which comes to it */
    small_vector
        inputs; /* nodes, but no leaves. In a leaf, the sites that used it in its forward_step. */
    small_vector saved; /* storages */
    struct node *older; /* the live nodes, without leaves, in the order of birth */
    struct node *newer;

    struct { /* scratch space for searches */
        site_stats *retainer;
        uint32_t holder;
        uint32_t reached_in;
        uint32_t garbage_in;
        bool is_root;
    } search;
} node;

/* What every op uses comes first. */
typedef struct node_table {
    _Alignas(64) spin_lock lock;
    bool is_closed; /* the program is over, or memory ran out */
    _Atomic bool wants_search;
    bool is_forked;
    bool is_self_test;     /* this is the self-test, which records nothing */
    _Atomic uint64_t work; /* numbers each node and storage. Only the lock's holder changes it. */
    storage_table storages;
    address_index nodes;
    node *newest;
    slab_cache spare_nodes;
    word_index origins;
    uint64_t ticks; /* of all clocks, so that no two have the same number */
    uint64_t forward_step;
    uint64_t backward_step; /* the tick at which the last pass of any thread ended */
    uint64_t births;
    uint64_t runs;
    uint64_t worked_ns;  /* the last tick or flush */
    uint64_t first_tick; /* these two as they were at the last clearing */
    uint64_t first_work;
    uint64_t next_flush_tick;
    uint64_t next_flush_work;
    uint64_t next_flush_ns;
    uint64_t generation;  /* how often it has been cleared */
    word_index sites;     /* by site */
    word_index fast_keys; /* sites, by gb_python_fast_stack_key */
    slab_cache spare_origins;
    site_stats *all_sites;
    site_stats *spare_sites;
    site_stats *changed;
    uint64_t largest_pass;
    uint64_t searches[GB_CLOCKS]; /* by the clock of the period that asked */
    uint64_t byte_searches;
} node_table;

extern node_table table;

/* A backward pass. */
typedef struct pass {
    site_stats *site;
    uint32_t number; /* never 0 */
    uint64_t step;   /* by the clock of the thread that began it */
    bool keeps_graph;
    bool builds_graph; /* with create_graph, it is a part of some forward computation */
} pass;

/* Returns false if the library is not as we know it. */
bool node_table_open(bool is_self_test);

/* Call it before the table is first used. */
void node_table_prepare_for_fork(void);

static inline node_table *node_table_lock(void)
{
    spin_take_lock(&table.lock);
    return &table;
}

static inline void node_table_unlock(node_table **locked)
{
    spin_unlock(&(*locked)->lock);
}

/* Holds the lock until the enclosing block ends. */
#define LOCK_TABLE \
    __attribute__((cleanup(node_table_unlock), unused)) node_table *locked = node_table_lock()

/* Needs the lock. `function` may be NULL. Returns NULL if it has no entry. */
static inline node *node_table_find(const torch_node *function)
{
    return address_index_get(&table.nodes, function);
}

static inline uint64_t node_table_next_number(void)
{
    uint64_t number = table.work + 1;
    atomic_store_explicit(&table.work, number, memory_order_relaxed);
    return number;
}

/* Forgets every node and site, as at the edge of a block. It needs the lock. */
void node_table_clear(void);

/* These two need the lock. The second stops all counting, and records why. */
void node_table_tick(uint64_t *clock, uint64_t now_ns);
GB_COLD void node_table_give_up(const char *why);

/* Needs the lock. Returns a new entry with only its type, or NULL if counting has to stop. */
node *node_table_add(const torch_node *born);

/* Takes the lock. Returns how many nodes no pass had reached before: 0 or 1. */
int node_table_add_reached(const torch_node *reached, const pass *by);

/* The calling thread's clock of backward steps. It needs the lock. */
uint64_t *node_table_run_clock(void);

#endif
