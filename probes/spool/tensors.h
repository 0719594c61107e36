/* The spool's records of tensor memory. Part of format.h.
 *
 * A storage is the memory behind one or more tensors, and is charged to the site that made it. How
 * a site's storages pile up is told by GB_RECORD_BYTE_PERIOD, a gb_period_record whose height is in
 * bytes and whose graph is 0. */
#ifndef GB_SPOOL_TENSORS_H
#define GB_SPOOL_TENSORS_H

#include <stdint.h>

/* A sample of the process's memory. Tail: runtime. */
typedef struct gb_tensor_bytes_record {
    uint64_t time_ns;
    uint64_t runs; /* so far */
    uint64_t work; /* a count that goes up with every op */
    uint64_t live;
    uint64_t high; /* the most since the last sample */
} gb_tensor_bytes_record;

/* Each replaces the last of its site. */
typedef struct gb_site_bytes_record {
    uint64_t site;
    uint64_t live;
    uint64_t peak;    /* the process's, when `live` last changed */
    uint64_t at_peak; /* the site's share of that. Its share of any later peak is `live`. */
    uint64_t visits;  /* ops that left a storage */
    uint64_t repeats; /* those that came right after the site's last, as when a model is copied */
} gb_site_bytes_record;

/* The runtime's allocator had no room. */
typedef struct gb_failed_allocation_record {
    uint64_t site;
    uint64_t bytes;
    uint64_t time_ns;
} gb_failed_allocation_record;

#endif
