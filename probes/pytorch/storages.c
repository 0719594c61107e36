#include "probes/pytorch/storages.h"

#include <stdlib.h>
#include <sys/param.h>

#include "probes/base/guest.h"
#include "probes/pytorch/arming.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/site_stats.h"
#include "probes/recorder/log.h"
#include "probes/spool/phase.h"

enum {
    /* An op that makes no node is worth a stack if it allocates this much, or once so many bytes
     * have gone without a site. */
    BYTES_WORTH_A_STACK = 4096,
    MOST_UNCHARGED_BYTES = 1 << 20,

    /* This much gets its site at once. It may be a temporary, and part of the peak. */
    LARGE_ALLOCATION = 256 << 10,

    /* A forked child with less, and no nodes, is a data loader's worker with little to tell. */
    LEAST_CHILD_BYTES = 4 << 20,

    /* A new peak is flushed, in case it is the job's last, once it is higher by both of these. */
    FLUSH_STEP_BYTES = 1 << 20,
    FLUSH_STEP_ONE_IN = 256,
};

static GB_THREAD_LOCAL struct {
    uint64_t first_unsettled; /* a storage's number, or 0 */
    uint64_t unsettled_bytes;
} this_thread;

bool storages_are_worth_recording(void)
{
    return !table.is_forked || table.births > 0 || table.storages.peak >= LEAST_CHILD_BYTES;
}

storage *storages_find(const void *address)
{
    return index_get(&table.storages.by_address, (uintptr_t)address);
}

size_t storages_list_newest(uint64_t after, const void **addresses, size_t room)
{
    LOCK_TABLE;
    size_t count = 0;
    for (const storage *entry = table.storages.newest;
         entry != NULL && entry->number > after && count < room; entry = entry->older)
        addresses[count++] = entry->address;
    return count;
}

/* A site notes its share of the peak only before that changes, so a new peak costs nothing. */
static gb_site_bytes_record *sums_to_change(site_stats *site)
{
    gb_site_bytes_record *sums = &site->bytes.record;
    if (sums->peak != table.storages.peak)
        sums->at_peak = sums->live;
    sums->peak = table.storages.peak;
    site_stats_mark_changed(site);
    return sums;
}

static void charge(storage *entry, site_stats *site)
{
    entry->site = site;
    if (entry->is_foreign)
        return;
    gb_site_bytes_record *sums = sums_to_change(site);
    sums->live += entry->bytes;
    sums->at_peak += entry->number <= table.storages.peak_number ? entry->bytes : 0;
    table.storages.uncharged -= entry->bytes;
}

/* With gradients off no clock ticks, and the site goes by itself: each visit is a forward step, and
 * the first after some of its storages were freed is a backward step. */
static void visit(site_stats *site, bool is_in_pass)
{
    site_bytes *own = &site->bytes;
    bool has_clocks = is_in_pass || own->births != table.births;
    const uint64_t ticks[GB_CLOCKS] = {*node_table_run_clock(), table.forward_step};
    const bool steps_anyway[GB_CLOCKS] = {!has_clocks && own->has_freed, !has_clocks};
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        growth_tracker *tracker = &own->growth[clock];
        bool is_new_step = own->ticks[clock] != ticks[clock] || steps_anyway[clock];
        growth_birth now = {tracker->tick + is_new_step, .bytes = tracker->retained,
                            .runs = table.runs, .time_ns = table.worked_ns};
        if (growth_visit(tracker, &now))
            site_stats_note_more_bytes(site, clock);
        own->ticks[clock] = ticks[clock];
    }
    own->record.visits++;
    own->record.repeats += !has_clocks && own->visit == table.storages.visits;
    own->visit = ++table.storages.visits;
    own->births = table.births;
    own->has_freed = false;
    site_stats_mark_changed(site);
}

static void follow(storage *entry)
{
    for (int clock = 0; clock < GB_CLOCKS; clock++)
        entry->steps[clock] = growth_count(&entry->site->bytes.growth[clock], entry->bytes);
}

void storages_settle(site_stats *site, bool is_in_pass, bool has_node)
{
    uint64_t first = this_thread.first_unsettled;
    bool has_visited = false;
    this_thread.first_unsettled = this_thread.unsettled_bytes = 0;
    for (storage *entry = table.storages.newest;
         first != 0 && entry != NULL && entry->number >= first; entry = entry->older) {
        if (entry->thread != &this_thread)
            continue;
        entry->thread = NULL;
        entry->is_result = has_node;
        if (entry->site == NULL)
            charge(entry, site);
        if (entry->site != site)
            continue;
        if (!has_visited)
            visit(site, is_in_pass);
        has_visited = true;
        follow(entry);
    }
    if (table.work >= table.next_flush_work)
        flush_now();
}

void storages_end_op(site_stats *site)
{
    if (this_thread.first_unsettled == 0)
        return;
    GB_KEEP_ERRNO;
    bool is_in_pass = site != NULL;
    bool is_worth_it = this_thread.unsettled_bytes >= BYTES_WORTH_A_STACK ||
                       table.storages.uncharged >= MOST_UNCHARGED_BYTES;
    if (is_worth_it && !is_in_pass && storages_are_worth_recording())
        site = site_stats_here_if_room();
    if (!is_worth_it || site == NULL) {
        this_thread.first_unsettled = this_thread.unsettled_bytes = 0;
        return;
    }
    LOCK_TABLE;
    if (!table.is_closed)
        storages_settle(site, is_in_pass, false);
}

static storage *enter(const void *address, uint64_t bytes, bool is_foreign)
{
    storage_table *all = &table.storages;
    storage *entry = all->spare != NULL ? all->spare : malloc(sizeof *entry);
    if (entry == NULL || !index_put(&all->by_address, (uintptr_t)address, entry)) {
        node_table_give_up(NO_MEMORY);
        return NULL;
    }
    all->spare = entry == all->spare ? entry->older : NULL;
    *entry = (storage){address, bytes, node_table_next_number(), .is_foreign = is_foreign,
                       .older = all->newest};
    if (all->newest != NULL)
        all->newest->newer = entry;
    return all->newest = entry;
}

static void recycle(storage *entry)
{
    entry->older = table.storages.spare;
    table.storages.spare = entry;
}

static void uncount_saved(const storage *entry)
{
    entry->saver->record.bytes -= entry->bytes;
    site_stats_mark_changed(entry->saver);
}

/* The entry has been taken out of the index. */
static void uncount(storage *entry)
{
    storage_table *all = &table.storages;
    site_stats *site = entry->site;
    for (int clock = 0; site != NULL && clock < GB_CLOCKS; clock++) {
        site->bytes.has_freed |= entry->steps[clock] != 0;
        growth_remove(&site->bytes.growth[clock], &entry->steps[clock], entry->bytes, GROWTH_FREED);
    }
    if (!entry->is_foreign) {
        all->live -= entry->bytes;
        module_bytes_add(entry->module, -(int64_t)entry->bytes, all->peak);
        if (site != NULL)
            sums_to_change(site)->live -= entry->bytes;
        else
            all->uncharged -= entry->bytes;
    }
    *(entry->newer != NULL ? &entry->newer->older : &all->newest) = entry->older;
    if (entry->older != NULL)
        entry->older->newer = entry->newer;
    if (entry->savers > 0)
        uncount_saved(entry);
    else
        recycle(entry);
    entry->bytes = 0;
}

static void forget(const void *address)
{
    storage *entry = index_take(&table.storages.by_address, (uintptr_t)address);
    if (entry != NULL)
        uncount(entry);
}

static void note_peak(void)
{
    storage_table *all = &table.storages;
    all->peak = all->live;
    all->peak_number = table.work;
    if (all->peak < all->next_flush_bytes + FLUSH_STEP_BYTES || !torch_is_armed())
        return;
    all->next_flush_bytes = all->peak + all->peak / FLUSH_STEP_ONE_IN;
    flush_now();
    table.next_flush_work = 0; /* and again once the new storage is settled */
}

void storages_add(const void *address, uint64_t bytes, site_stats *site)
{
    if (bytes < LARGE_ALLOCATION)
        site = NULL;
    else if (site == NULL && torch_is_armed())
        site = site_stats_if_known();
    LOCK_TABLE;
    storage_table *all = &table.storages;
    const storage *known = storages_find(address);
    /* Under PyTorch's memory profiler, the CPU's allocator reports what we have seen already. */
    if (table.is_closed || (known != NULL && !known->is_foreign && known->bytes == bytes))
        return;
    if (known != NULL)
        forget(address);
    storage *entry = enter(address, bytes, false);
    if (entry == NULL)
        return;
    entry->thread = &this_thread;
    if (this_thread.first_unsettled == 0)
        this_thread.first_unsettled = entry->number;
    this_thread.unsettled_bytes += bytes;
    all->uncharged += bytes;
    if (site != NULL)
        charge(entry, site);
    entry->module = module_bytes_of(&all->by_module, profile_current_module());
    module_bytes_add(entry->module, (int64_t)bytes, all->peak);
    all->live += bytes;
    all->high = MAX(all->high, all->live);
    if (all->live > all->peak)
        note_peak();
}

void storages_remove(const void *address)
{
    LOCK_TABLE;
    if (flush_is_open())
        forget(address);
}

void storages_clear(void)
{
    for (storage *entry = table.storages.newest, *older; entry != NULL; entry = older) {
        older = entry->older;
        recycle(entry);
    }
    free(table.storages.by_address.slots);
    module_bytes_free(&table.storages.by_module);
}

void storages_add_failure(uint64_t bytes, site_stats *site)
{
    site = site != NULL ? site : site_stats_if_known();
    LOCK_TABLE;
    gb_failed_allocation_record record = {site != NULL ? site->record.site : GB_SITE_UNKNOWN, bytes,
                                          gb_now_ns()};
    if (table.is_closed || table.is_self_test)
        return;
    GB_LOG(GB_RECORD_FAILED_ALLOCATION, GB_BODY(record));
    flush_now();
}

/* What has no site of its own is charged to the node's, so that a kept graph's bytes are whole. */
storage *storages_hold(const void *address, uint64_t bytes, site_stats *saver)
{
    storage *held = storages_find(address);
    if (held == NULL && bytes > 0)
        held = enter(address, bytes, true);
    if (held == NULL)
        return NULL;
    if (held->site == NULL) {
        held->thread = NULL;
        charge(held, saver);
        visit(saver, true);
        follow(held);
    }
    if (held->savers++ == 0) {
        held->saver = saver;
        saver->record.bytes += held->bytes;
    }
    return held;
}

void storages_release(storage *held)
{
    if (--held->savers > 0)
        return;
    if (held->bytes == 0) {
        recycle(held);
        return;
    }
    uncount_saved(held);
    if (held->is_foreign)
        forget(held->address);
}
