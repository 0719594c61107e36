/* The spool's records of what holds tensors. Part of format.h.
 *
 * A holder is a container in which tensors pile up, or a variable whose tensor's graph grows. Its
 * key is the same in every search. A holding is what it keeps of one site. */
#ifndef GB_SPOOL_HOLDERS_H
#define GB_SPOOL_HOLDERS_H

#include <stdint.h>

typedef enum gb_holder_kind {
    GB_HOLDER_PILE,
    GB_HOLDER_CHAIN,
    GB_HOLDER_HOOKS,
    GB_HOLDER_NOT_FOUND, /* it stands for graphs that the search did not come to */
    GB_HOLDER_NONE,      /* likewise, and the search went as far as it can */
    GB_HOLDER_KINDS
} gb_holder_kind;

/* Each replaces the last of its key, with all its holdings. Tail: the path, which is "" if there is
 * none, the holder's type, and its newest item's type. */
typedef struct gb_holder_record {
    uint64_t key;
    uint64_t search; /* its number in the process */
    uint64_t age;    /* of its oldest tensor or node, in tensors and nodes made since */
    uint64_t items;
    uint64_t tensors;
    uint64_t bound;     /* a deque's maxlen, or 0 */
    uint64_t grad_site; /* a backward pass with create_graph that made some of its nodes, or 0 */
    uint8_t kind;
    uint8_t form; /* of its newest tensor */
    uint8_t has_graphs;
    uint8_t has_fixed_items; /* it has more tensors than at the last search, in as many items */
    uint8_t is_library;      /* these two are as in walk_root */
    uint8_t is_in_call;
    uint8_t is_differentiated; /* a pass of any kind has been through its nodes */
    uint8_t is_variable;       /* gradients are taken with respect to the tensor that it carries */
} gb_holder_record;

typedef struct gb_holding_record {
    uint64_t holder;
    uint64_t site;
    uint64_t tensors; /* that it refers to itself */
    uint64_t nodes;
    uint64_t bytes;
    uint64_t own_bytes; /* those that are its tensors' storages, and not saved for backward */
    uint64_t all_nodes; /* that any holder has of the site. Each node and storage has one holder. */
    uint64_t all_bytes;
} gb_holding_record;

typedef enum gb_tensor_form {
    GB_FORM_NUMBER = 'n', /* a tensor of one element */
    GB_FORM_TENSOR = 't',
    GB_FORM_VIEW = 'v',   /* one that is far smaller than its storage */
    GB_FORM_OBJECT = 'o', /* something else with tensors in it */
    GB_FORM_OTHER = '.',
    GB_FORM_COLLECTION = '(', /* a tuple, list or dict: a form for each element follows */
} gb_tensor_form;

enum {
    GB_LONGEST_FORM = 16
};

/* A line put a tensor in the holder. Each replaces the last of its holder and site. Tail: the forms
 * of the item. */
typedef struct gb_store_record {
    uint64_t holder;
    uint64_t site;
    uint32_t count;
    uint8_t is_before_backward;
    uint8_t is_only_reference;  /* so any backward pass gets at the tensor through the holder */
    uint8_t also_stores_others; /* the line has also run and stored no such tensor */
} gb_store_record;

#endif
