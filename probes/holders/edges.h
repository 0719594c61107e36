/* Says how one object of a walk refers to the next, and joins that into a path such as
 * "trainer.meters['loss'].values". No code of the program's runs. Needs an open scope. */
#ifndef GB_HOLDERS_EDGES_H
#define GB_HOLDERS_EDGES_H

#include "probes/holders/walk.h"

enum {
    LONGEST_PATH = 200
};

typedef enum edge_kind {
    EDGE_UNKNOWN,  /* `owner` is the object itself */
    EDGE_KEY,      /* owner[key], in a dict whose key is a str or an int */
    EDGE_INDEX,    /* owner[at], in a list */
    EDGE_WORD,     /* a pointer `at` bytes into the owner: a slot, or a cell's contents */
    EDGE_VARIABLE, /* slot `at` of a frame */
} edge_kind;

/* A place that refers to an object now, and may refer to another later. */
typedef struct edge {
    edge_kind kind;
    py_object *owner;
    py_object *key;
    size_t at;
} edge;

edge edge_to(const walk *tree, uint32_t entry);

/* What is in the place now: a borrowed reference, or NULL. It needs no scope. */
py_object *edge_value(const edge *place);

/* Whether the entry is a dict of attributes or of globals. */
bool is_namespace(const walk *tree, uint32_t entry);

/* A path that is too long loses its middle. Returns false if the root has no name. */
bool write_path(const walk *tree, uint32_t entry, char path[LONGEST_PATH]);

#endif
