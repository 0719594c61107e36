/* The spool's records of where a job's time and memory go. Part of format.h. No verdict rests on
 * them. */
#ifndef GB_SPOOL_PROFILE_H
#define GB_SPOOL_PROFILE_H

#include <stdint.h>

typedef enum gb_step_part {
    GB_PART_DATA,
    GB_PART_FORWARD,
    GB_PART_BACKWARD,
    GB_PART_OPTIMIZER,
    GB_PART_OTHER,
    GB_STEP_PARTS
} gb_step_part;

/* Some consecutive steps of one thread, or a piece of a long one. */
typedef struct gb_steps_record {
    uint64_t begin_ns;
    uint64_t passes; /* backward passes, but not those that build a graph */
    uint64_t calls;  /* of outermost modules */
    uint64_t time_ns[GB_STEP_PARTS];
    uint32_t thread;
    uint32_t has_costs; /* the costs that precede it cover it, and all earlier steps */
} gb_steps_record;

/* One stay of a thread in a part of a step. Only under --gpu, to tie launches to parts. */
typedef struct gb_step_span_record {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint32_t thread;
    uint32_t part;
} gb_step_span_record;

/* Tail: the name of its outermost module, its path in that, its class. */
typedef struct gb_module_record {
    uint64_t key;
    uint64_t position;
} gb_module_record;

/* The tensors that were made in a module's own calls, as in gb_site_bytes_record. */
typedef struct gb_module_bytes_record {
    uint64_t module;
    uint64_t live;
    uint64_t peak;
    uint64_t at_peak;
} gb_module_bytes_record;

/* What one call stack in one module has cost since its last record. */
typedef struct gb_cost_record {
    uint64_t site;
    uint64_t module; /* 0 outside any */
    uint64_t nodes;
    uint64_t saved_bytes;
    uint64_t time_ns; /* of the parts of steps that began here */
} gb_cost_record;

/* Likewise for one op there. Tail: the op, and the outermost op that it ran inside, or nothing. A
 * call of a module is an op with no name. */
typedef struct gb_op_cost_record {
    uint64_t site;
    uint64_t module;
    uint64_t is_backward;
    uint64_t calls;
    uint64_t self_ns;
} gb_op_cost_record;

enum {
    GB_MOST_SCOPED_NODES = 20000 /* of one graph */
};

/* Tail: the name scope of the node at `position`. */
typedef struct gb_node_scope_record {
    uint64_t graph;
    uint64_t position;
} gb_node_scope_record;

/* The node at `position` is a part of the gradient of the node at `forward`. */
typedef struct gb_gradient_record {
    uint64_t graph;
    uint64_t position;
    uint64_t forward;
} gb_gradient_record;

#endif
