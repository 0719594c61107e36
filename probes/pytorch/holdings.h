/* Shares the nodes and storages out among a search's holders, each once. */
#ifndef GB_PYTORCH_HOLDINGS_H
#define GB_PYTORCH_HOLDINGS_H

#include "probes/holders/search.h"

/* Follows find_retainers, under the same hold of the node table's lock. Beside the piles, it makes
 * a holder of the variable at the tip of each chain, and one for each retainer that has none. */
void find_holdings(holder_search *search, bool is_thorough);

#endif
