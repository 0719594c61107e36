/* Counts the bytes of live tensor storage, for the process and for each site. Nothing here takes
 * the GIL unless it says so, since CUDA's allocator reports with its own mutex held.
 *
 * Taking a stack costs more than a small allocation does. So a new storage is "unsettled" until its
 * op ends. It is then charged to the op's site, which is often known already. */
#ifndef GB_PYTORCH_STORAGES_H
#define GB_PYTORCH_STORAGES_H

#include <stddef.h>

#include "probes/base/address_index.h"
#include "probes/base/counter.h"
#include "probes/base/index.h"
#include "probes/base/slab.h"
#include "probes/pytorch/growth.h"
#include "probes/pytorch/profile/module_bytes.h"
#include "probes/spool/tensors.h"

struct site_stats;

/* An entry lasts while its memory is allocated or a node has saved it. */
typedef struct storage {
    address_link link;
    uint64_t bytes;  /* 0 once it is freed */
    uint64_t number; /* table.work when it was made */
    struct storage *older;
    struct storage *newer;
    const void *thread;   /* that made it, while it is unsettled */
    module_bytes *module; /* in whose call it was made, or NULL */
    struct site_stats *site;
    struct site_stats *saver; /* of the first node that saved it */
    uint32_t savers;
    uint32_t steps[GB_CLOCKS]; /* in its site's growth */
    uint32_t counted_in;       /* the last backward step whose profile has it as saved */
    uint32_t search;           /* the last one that gave it a holder */
    bool is_foreign;           /* not the allocator's, as under from_numpy: only nodes tell of it */
    bool is_result;            /* of an op that made a node. Anything else is data. */
} storage;

/* A part of each site_stats. */
typedef struct site_bytes {
    gb_site_bytes_record record;
    growth_tracker growth[GB_CLOCKS];
    uint64_t next_search; /* at this height */

    /* As at its last visit. */
    uint64_t ticks[GB_CLOCKS];
    uint64_t births;
    uint64_t visit;
    bool has_freed; /* since then */
} site_bytes;

/* A part of the node table. */
typedef struct storage_table {
    address_index by_address;
    storage *newest;
    slab_cache spare;
    counter live;
    uint64_t high; /* since the last flush */
    uint64_t peak;
    uint64_t peak_number;
    counter charged; /* the live bytes that have a site */
    uint64_t visits;
    word_index by_module; /* of module_bytes */
    uint64_t next_flush_bytes;
} storage_table;

/* These take the node table's lock. */
void storages_add(const void *address, uint64_t bytes);
void storages_remove(const void *address);
void storages_add_failure(uint64_t bytes);

/* Returns how many of the live storages with a number above `after` it had room to list. */
size_t storages_list_newest(uint64_t after, const void **addresses, size_t room);

/* The calling thread's op has ended, and made no node. With no `site`, this may take the GIL. */
void storages_end_op(struct site_stats *site);

/* The rest need the lock. This one charges what the calling thread has left unsettled. */
void storages_settle(struct site_stats *site, bool is_in_pass, bool has_node);

/* Returns NULL if the allocator has not been seen to make it, and no node has saved it. */
storage *storages_find(const void *address);

/* A node of `saver` holds the storage until the release. With 0 `bytes` it only may hold it, so a
 * storage whose end we would not see is left out. Returns NULL then, or if memory ran out. */
storage *storages_hold(const void *address, uint64_t bytes, struct site_stats *saver);
void storages_release(storage *held);

/* For node_table_clear, once no node holds any. */
void storages_clear(void);

/* Whether the process has done enough to be given a place in the capture. */
bool storages_are_worth_recording(void);

#endif
