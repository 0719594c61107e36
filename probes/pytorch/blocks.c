/* Counts each block's nodes apart from those of the time before it and after it. */
#include "probes/pytorch/arming.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/node_table.h"
#include "probes/pytorch/search.h"
#include "probes/recorder/block.h"

static void count_afresh(void)
{
    search_start_afresh();
    if (torch_arming != TORCH_UNSEEN)
        torch_disarm();
    LOCK_TABLE;
    if (gb_is_recording())
        flush_and_close();
    node_table_clear();
}

GB_BLOCK_LISTENER(.prepare = count_afresh, .end = count_afresh);
