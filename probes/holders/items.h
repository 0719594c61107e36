/* Notices that a holder has changed, and describes the item that was put in it. Needs the GIL. */
#ifndef GB_HOLDERS_ITEMS_H
#define GB_HOLDERS_ITEMS_H

#include "probes/holders/walk.h"

typedef struct store_request {
    uint64_t holder;
    tensor_reader *read;
    uint64_t newest;    /* the number of its newest tensor */
    size_t next_slot;   /* in a list, where that would be followed if the list is filled in place */
    gb_site site;       /* if it holds one tensor at a time, the site that makes it. Otherwise 0. */
    bool has_graphs;    /* then only a tensor with a graph counts */
    bool is_hook_table; /* then any new entry counts */
    bool *is_found;     /* set at the first store */
} store_request;

typedef struct new_item {
    char form[GB_LONGEST_FORM]; /* as in gb_store_record */
    bool is_backpropagated;
    bool is_only_reference;
} new_item;

/* A number that changes when something is put in. It takes constant time for Python's containers.
 */
uint64_t container_state(py_object *container, const store_request *request);

/* Returns false if the container has no newer tensor than the request knows of. Otherwise it brings
 * the request up to date. Needs an open scope. */
bool find_new_item(py_object *container, store_request *request, new_item *item);

#endif
