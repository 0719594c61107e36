/* Stores the counts of tensor memory. */
#include "src/collect/ingest/event.h"

bool on_tensor_bytes(const event *it)
{
    const gb_tensor_bytes_record *sample = it->body;
    store_do(it->capture, "add_tensor_sample", INTEGER(it->from->process), TEXT(it->texts[0]),
             since_start(it, sample->time_ns), INTEGER(sample->runs), INTEGER(sample->work),
             INTEGER(sample->live), INTEGER(sample->high));
    return true;
}

bool on_site_bytes(const event *it)
{
    const gb_site_bytes_record *sums = it->body;
    if (!is_known_site(it, sums->site))
        return false;
    store_do(it->capture, "set_tensor_site", INTEGER(it->from->process),
             INTEGER(row_of(it, sums->site)), INTEGER(sums->live), INTEGER(sums->peak),
             INTEGER(sums->at_peak), INTEGER(sums->visits), INTEGER(sums->repeats));
    return true;
}

bool on_failed_allocation(const event *it)
{
    const gb_failed_allocation_record *failure = it->body;
    if (!is_known_site(it, failure->site))
        return false;
    store_do(it->capture, "set_failed_allocation", INTEGER(it->from->process),
             INTEGER(row_of(it, failure->site)), INTEGER(failure->bytes),
             since_start(it, failure->time_ns));
    return true;
}
