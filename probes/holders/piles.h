/* Finds the containers of a walk in which tensors pile up.
 *
 * A pile has items that are alike, in type and in the site of their first tensor, and that came one
 * after another. A list of episodes is one, and so is each episode: then the outer one counts. A
 * dict with a list for each metric is none, since its lists grow side by side. */
#ifndef GB_HOLDERS_PILES_H
#define GB_HOLDERS_PILES_H

#include "probes/holders/walk.h"

/* What lies below one entry of the walk. */
typedef struct contents {
    uint32_t tensors;
    uint32_t first; /* the entries of the oldest tensor and of the newest */
    uint32_t last;
    uint32_t newest_item; /* the child that leads to `last` */
    uint32_t container;   /* its parent or, for a link of a linked list, the first link */
    uint32_t repeats;     /* children that are like another */
    uint32_t steps;       /* those of them that began in a step of their own */
    uint32_t links;
    uint64_t spans; /* the sum, over its children, of the numbers from first to last */
    bool is_pile;
    bool has_pile;
    bool is_sampled; /* it, or something below it that has tensors */
    uint32_t holder; /* the outermost pile that it is in, or is, or 0 */
} contents;

/* Returns one for each entry, for the caller to free, or NULL. Needs an open scope. */
contents *find_piles(const walk *tree);

#endif
