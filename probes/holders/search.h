/* One search for the holders of a runtime's tensors. The runtime walks, picks the holders that it
 * wants recorded, and says what they keep. */
#ifndef GB_HOLDERS_SEARCH_H
#define GB_HOLDERS_SEARCH_H

#include "probes/cpython/objects.h"
#include "probes/holders/piles.h"

typedef struct holder {
    gb_holder_record record;
    uint32_t entry;  /* in the walk, or 0 for one that stands for what was not found */
    gb_site site;    /* of a chain's tensor */
    uint64_t oldest; /* the lowest number of a tensor or node that it keeps */
    uint64_t sites;  /* how many its own tensors come from */
    bool is_due;     /* it keeps something of a site that the search is for */
    bool is_partial; /* the walk saw only some of its tensors */
    bool is_recorded;
} holder;

typedef struct holder_search {
    py_scope scope;
    bool was_collecting;
    uint64_t number;
    walk tree;
    contents *contents; /* for each entry of the walk */
    VECTOR(holder) holders;
    word_index by_entry;                /* one more than the index in `holders` */
    VECTOR(gb_holding_record) holdings; /* with an index for `holder` until they are recorded */
    word_index by_holder_and_site;
} holder_search;

/* Walks from the program's variables. Needs the GIL. Returns false if this Python cannot be
 * searched: there are then no holders. Either way, call holder_search_end. */
bool holder_search_begin(holder_search *search, tensor_reader *read);

/* Makes a holder of each pile. Call it once the walk is over. */
void holder_search_add_piles(holder_search *search);

/* Holders are numbered from 1. These return 0, or NULL, for none and if memory ran out. */
uint32_t holder_search_add(holder_search *search, uint32_t entry, gb_holder_kind kind,
                           gb_site site);
uint32_t holder_of_entry(const holder_search *search, uint32_t entry);
gb_holding_record *holding_of(holder_search *search, uint32_t holder_number, gb_site site);

static inline holder *holder_numbered(const holder_search *search, uint32_t number)
{
    return &search->holders.items[number - 1];
}

/* Records the holders that are due, and watches those whose storing lines are not known yet. `now`
 * is the number that a new tensor would get. Returns the number by which the watch should end, or 0
 * if none began. */
uint64_t holder_search_end(holder_search *search, uint64_t now);

#endif
