/* What a capture says of tensor storage, and of the containers and variables that hold it.
 * docs/internals/holders.md explains how that is found out. */
#ifndef REPORT_ANALYSIS_TENSORS_HOLDERS_H
#define REPORT_ANALYSIS_TENSORS_HOLDERS_H

#include "report/analysis/facts/context.h"
#include "report/analysis/facts/period.h"

/* These mirror probes/spool/holders.h, which explains the fields. */
typedef enum holder_kind {
    HOLDER_PILE,
    HOLDER_CHAIN,
    HOLDER_HOOKS,
    HOLDER_NOT_FOUND,
    HOLDER_NONE,
} holder_kind;

typedef struct holding {
    int64_t site;
    int64_t tensors;
    int64_t nodes;
    int64_t bytes;
    int64_t own_bytes;
    int64_t all_nodes;
    int64_t all_bytes;
} holding;

typedef struct store_seen {
    int64_t site;
    const char *form;
    bool is_before_backward;
    bool is_only_reference;
    bool also_stores_others;
} store_seen;

typedef struct holder {
    int64_t process;
    int64_t search;
    holder_kind kind;
    const char *path; /* NULL if no name leads to it */
    const char *type;
    const char *item_type;
    const char *form;
    int64_t age;
    int64_t items;
    int64_t tensors;
    int64_t bound;
    int64_t grad_site;
    bool has_graphs;
    bool has_fixed_items;
    bool is_library;
    bool is_in_call;
    bool is_differentiated;
    bool is_variable;
    TABLE(holding) holdings;  /* by site */
    ARRAY(store_seen) stores; /* the most frequent first */
} holder;

typedef ARRAY(holder *) holder_list;

/* A site that allocated storage, in one process. */
typedef struct tensor_site {
    int64_t live_bytes;
    int64_t visits;
    int64_t repeats;
    period periods[STEP_CLOCKS][PERIOD_ROLES];
    double reported; /* the part of its bytes that findings have counted */
} tensor_site;

typedef struct tensor_facts {
    TABLE(holder) holders;
    TABLE(tensor_site) sites;
} tensor_facts;

/* `memory` owns the texts. */
tensor_facts tensor_facts_load(store *capture, pool *memory);
void tensor_facts_free(tensor_facts *tensors);

/* These return NULL if there is none. */
tensor_site *tensor_site_of(const tensor_facts *tensors, const holder *owner, int64_t site);
const holding *holding_at(const holder *owner, int64_t site);

static inline bool holder_is_pile(const holder *one)
{
    return one->kind == HOLDER_PILE || one->kind == HOLDER_HOOKS;
}

/* Whether it stands for the cycles that backward(create_graph=True) leaves. */
static inline bool holder_is_grad(const holder *one)
{
    return one->kind >= HOLDER_NOT_FOUND && one->grad_site != 0;
}

/* Whether it lasts only as long as one call of a module or a library. */
bool holder_is_in_call(analysis_context *context, const holder *one);

bool is_in_module_call(analysis_context *context, int64_t site);

typedef struct kept_bytes {
    int64_t all;
    int64_t own; /* the part that is its tensors' own storage, and stays if they are detached */
} kept_bytes;

/* What the holder kept over the period. A search tells its share of each site's storages, and the
 * site's own period tells how far those went on growing. */
kept_bytes holder_bytes(const tensor_facts *tensors, const holder *owner, const period *growth);

/* Likewise, but it leaves out what earlier calls have counted. */
kept_bytes holder_claim_bytes(tensor_facts *tensors, const holder *owner, const period *growth);

#endif
