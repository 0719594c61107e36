/* Our books on PyTorch's autograd graph: an entry for each live node, and sums for each place that
 * makes them. One lock guards them all. Nothing calls Python or PyTorch while it is held, since
 * either may free a node. A forked child starts with empty books. */
#ifndef GB_PYTORCH_LEDGER_H
#define GB_PYTORCH_LEDGER_H

#include <pthread.h>

#include "probes/base/index.h"
#include "probes/base/small_vector.h"
#include "probes/pytorch/abi.h"
#include "probes/recorder/recorder.h"

#define TORCH_RUNTIME "pytorch"
#define NO_MEMORY "memory ran out while PyTorch's autograd nodes were being counted"

/* A place's steps by one clock. */
typedef struct track {
    uint64_t tick; /* the clock when the current step began */
    uint32_t step;
    uint32_t born;  /* in the current step */
    uint64_t fresh; /* of those, how many still count */
    uint64_t floor; /* and how many of all earlier steps */
    uint64_t base;  /* the floor when the current climb began */
    uint32_t span;  /* the widest of its nodes' in the current step, and in the one before */
    uint32_t last_span;
    bool is_sum;
    bool is_changed;      /* since the spool last heard of it */
    uint64_t next_survey; /* at this many rises */
    gb_climb climbs[GB_CLIMB_ROLES];
    uint64_t times[GB_CLIMB_ROLES];
} track;

typedef struct op_tally {
    const node_type *type;
    uint64_t count;
    uint64_t recorded;
    struct op_tally *next;
} op_tally;

/* A site, with all that we know of its nodes. It is never freed. */
typedef struct place {
    gb_tally_record sums;
    bool is_changed;
    op_tally *ops;
    uint64_t pass; /* the last one that reached its nodes, and how many it reached */
    uint64_t reached;
    track tracks[GB_CLOCKS];
    struct place *next;
    struct place *next_changed;

    struct { /* scratch space for survey.c */
        struct place *favourite;
        uint64_t lead;
        uint64_t tops;
        uint64_t own_tops;
        uint64_t garbage;
        uint64_t reachable;
        uint64_t models;
        uint32_t last_steps[GB_CLOCKS];
    } poll;
} place;

/* Where a node stands by one clock. */
typedef struct stamp {
    uint64_t tick;
    uint32_t step;  /* of its place, or 0 once it no longer counts towards the floor */
    uint32_t span;  /* how many ticks its deepest chain of inputs crosses */
    place *carrier; /* that made the input at the latest such crossing */
} stamp;

typedef struct node {
    place *home;
    const node_type *type;
    stamp stamps[GB_CLOCKS];
    struct node *parameter; /* the leaf that its deepest chain of inputs used last, or NULL */
    uint32_t depth;
    uint32_t references; /* one while it lives, and one for each live node that has it as input */
    bool is_spent;
    uint64_t awaited_by;  /* a pass that only wants the gradient which comes to it */
    small_vector inputs;  /* nodes, but no leaves. In a leaf, the places that used it in its lap. */
    small_vector saved;   /* storages */
    small_vector outputs; /* tensors, which are never followed */
    struct node *older;   /* the live nodes, without leaves, in the order of birth */
    struct node *newer;
    place *holder; /* scratch space for survey.c */
} node;

typedef struct ledger {
    pthread_mutex_t lock;
    word_index nodes;
    word_index storages;
    word_index places;  /* by site */
    word_index glances; /* places, by gb_python_fast_stack_key */
    node *newest;
    node *spare;
    place *all_places;
    place *changed;
    uint64_t ticks; /* of all clocks, so that no two have the same number */
    uint64_t lap;
    uint64_t runs;
    uint64_t largest_pass;
    uint64_t surveys[GB_CLOCKS]; /* by the clock of the climb that asked */
    uint64_t worked_ns;          /* the last tick or census */
    uint64_t next_census_tick;
    uint64_t next_census_ns;
    _Atomic bool wants_survey;
    bool is_closed;    /* the program is over, or memory ran out */
    bool is_rehearsal; /* this is the canary, which records nothing */
} ledger;

extern ledger books;

/* A backward pass. */
typedef struct pass {
    place *home;
    uint64_t number;
    bool keeps_graph;
    bool builds_graph; /* with create_graph, it is a part of some forward computation */
} pass;

/* Returns false if the library is not as we know it. */
bool ledger_open(bool is_rehearsal);

static inline ledger *ledger_lock(void)
{
    pthread_mutex_lock(&books.lock);
    return &books;
}

static inline void ledger_unlock(ledger **locked)
{
    pthread_mutex_unlock(&(*locked)->lock);
}

/* Holds the lock until the enclosing block ends. */
#define WITH_BOOKS __attribute__((cleanup(ledger_unlock), unused)) ledger *locked = ledger_lock()

/* These two need the lock. The second stops all counting, and records why. */
void ledger_tick(uint64_t *clock);
void ledger_give_up(const char *why);

/* The rest take the lock themselves. A NULL `home` means the calling thread's Python stack, and
 * then the GIL may be taken. */
void ledger_note_birth(const torch_node *born, const torch_tensor *output, place *home);
void ledger_note_saved(const torch_tensor *tensor);

/* Returns how many nodes no pass had reached before: 0 or 1. */
int ledger_note_reached(const torch_node *reached, const pass *by);

/* The calling thread's clock of runs. */
uint64_t *ledger_run_clock(void);

#endif
