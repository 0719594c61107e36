/* Works out which site keeps each live node alive. A root is a node that no other has as an input,
 * so that only the program holds it. Its retainer is its own site or, if it is the tip of a chain
 * that keeps growing, the site that carries that chain on. All of it needs the node table's lock.
 */
#ifndef GB_PYTORCH_RETAINERS_H
#define GB_PYTORCH_RETAINERS_H

#include "probes/pytorch/node_table.h"

enum {
    MOST_SEARCHED_NODES = 40 * 1000 /* which bounds the pause */
};

/* Goes from the newest node back, and so meets a node before its inputs. */
#define each_searched_node(entry)                                                 \
    for (size_t nodes_left = MOST_SEARCHED_NODES; nodes_left > 0; nodes_left = 0) \
        for (node *entry = table.newest; entry != NULL && nodes_left-- > 0; entry = entry->older)

/* Marks the roots, and counts them at each site. A node or a site is marked as reached or garbage
 * with the search's number. Returns how many that are neither pile up at a site that is due, or 0.
 */
uint64_t find_roots(uint32_t search);

/* Follows find_roots. Gives each node its retainer, and each site that is due its result. */
void find_retainers(uint32_t search);

#endif
