#include "probes/pytorch/storages.h"

#include "probes/base/guest.h"
#include "probes/pytorch/arming.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/passes.h"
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
    return address_index_get(&table.storages.by_address, address);
}

size_t storages_list_newest(uint64_t after, const void **addresses, size_t room)
{
    LOCK_TABLE;
    size_t count = 0;
    for (const storage *entry = table.storages.newest;
         entry != NULL && entry->number > after && count < room; entry = entry->older)
        addresses[count++] = entry->link.address;
    return count;
}

/* A site notes its share of the peak only before that changes, so a new peak costs nothing. */
static gb_site_bytes_record *sums_to_change(site_stats *site)
{
    gb_site_bytes_record *sums = &site->bytes.record;
    if (gb_unlikely(sums->peak != table.storages.peak))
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
    counter_add(&table.storages.charged, entry->bytes);
}

static void discharge(storage *entry)
{
    site_stats *site = entry->site;
    each_clock (clock) {
        site->bytes.has_freed |= entry->steps[clock] != 0;
        growth_remove(&site->bytes.growth[clock], &entry->steps[clock], entry->bytes, GROWTH_FREED);
    }
    if (entry->is_foreign)
        return;
    sums_to_change(site)->live -= entry->bytes;
    counter_add(&table.storages.charged, -entry->bytes);
}

/* With gradients off no clock ticks, and the site goes by itself: each visit is a forward step, and
 * the first after some of its storages were freed is a backward step. */
static void visit(site_stats *site, bool is_in_pass)
{
    site_bytes *own = &site->bytes;
    bool has_clocks = is_in_pass || own->births != table.births;
    const uint64_t ticks[GB_CLOCKS] = {*node_table_run_clock(), table.forward_step};
    const bool steps_anyway[GB_CLOCKS] = {!has_clocks && own->has_freed, !has_clocks};
    each_clock (clock) {
        growth_tracker *tracker = &own->growth[clock];
        bool is_new_step = own->ticks[clock] != ticks[clock] || steps_anyway[clock];
        growth_birth now = {tracker->tick + is_new_step, .bytes = tracker->retained,
                            .runs = table.runs, .time_ns = table.worked_ns};
        if (gb_unlikely(growth_visit(tracker, &now)))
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
    each_clock (clock)
        entry->steps[clock] = growth_count(&entry->site->bytes.growth[clock], entry->bytes);
}

void storages_settle(site_stats *site, bool is_in_pass, bool has_node)
{
    uint64_t first = this_thread.first_unsettled;
    bool has_visited = false;
    this_thread.first_unsettled = this_thread.unsettled_bytes = 0;
    for (storage *entry = table.storages.newest;
         first != 0 && entry != NULL && entry->number >= first; entry = entry->older) {
        if (gb_unlikely(entry->thread != &this_thread))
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

GB_FLAT static void settle_without_node(site_stats *in_pass)
{
    site_stats *site = in_pass;
    if (site == NULL && storages_are_worth_recording())
        site = site_stats_here_if_room();
    LOCK_TABLE;
    if (site != NULL && !table.is_closed)
        storages_settle(site, in_pass != NULL, false);
}

void storages_end_op(site_stats *site)
{
    const storage_table *all = &table.storages;
    if (this_thread.first_unsettled == 0)
        return;
    if (this_thread.unsettled_bytes >= BYTES_WORTH_A_STACK ||
        counter_read(&all->live) >= counter_read(&all->charged) + MOST_UNCHARGED_BYTES)
        settle_without_node(site);
    this_thread.first_unsettled = this_thread.unsettled_bytes = 0;
}

/* Returns NULL if memory ran out. */
static storage *enter(const void *address, uint64_t bytes, bool is_foreign)
{
    storage_table *all = &table.storages;
    storage *entry = slab_take(&all->spare, sizeof *entry);
    if (entry == NULL || !address_index_add(&all->by_address, entry, address)) {
        node_table_give_up(NO_MEMORY);
        return NULL;
    }
    entry->bytes = bytes;
    entry->number = node_table_next_number();
    entry->is_foreign = is_foreign;
    entry->older = all->newest;
    if (all->newest != NULL)
        all->newest->newer = entry;
    return all->newest = entry;
}

static void recycle(void *entry)
{
    slab_give_back(&table.storages.spare, entry);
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
    if (gb_unlikely(entry->site != NULL))
        discharge(entry);
    if (gb_likely(!entry->is_foreign)) {
        counter_add(&all->live, -entry->bytes);
        module_bytes_add(entry->module, -(int64_t)entry->bytes, all->peak);
    }
    *(entry->newer != NULL ? &entry->newer->older : &all->newest) = entry->older;
    if (entry->older != NULL)
        entry->older->newer = entry->newer;
    if (gb_unlikely(entry->savers > 0)) {
        uncount_saved(entry);
        entry->bytes = 0;
    } else {
        recycle(entry);
    }
}

static void forget(const void *address)
{
    storage *entry = address_index_take(&table.storages.by_address, address);
    if (entry != NULL)
        uncount(entry);
}

GB_NOINLINE static void note_high(void)
{
    storage_table *all = &table.storages;
    all->high = counter_read(&all->live);
    if (all->high <= all->peak)
        return;
    all->peak = all->high;
    all->peak_number = table.work;
    if (all->peak < all->next_flush_bytes + FLUSH_STEP_BYTES || !torch_is_armed())
        return;
    all->next_flush_bytes = all->peak + all->peak / FLUSH_STEP_ONE_IN;
    flush_now();
    table.next_flush_work = 0; /* and again once the new storage is settled */
}

GB_FLAT static site_stats *site_without_gil(void)
{
    return pass_site() ?: torch_is_armed() ? site_stats_if_known() : NULL;
}

/* Under PyTorch's memory profiler, the CPU's allocator reports what we have seen already. Returns
 * false for that. Any other entry at a new storage's address is out of date. */
GB_COLD static bool forget_if_other(const storage *known, uint64_t bytes)
{
    if (!known->is_foreign && known->bytes == bytes)
        return false;
    forget(known->link.address);
    return true;
}

void storages_add(const void *address, uint64_t bytes)
{
    site_stats *site = gb_unlikely(bytes >= LARGE_ALLOCATION) ? site_without_gil() : NULL;
    LOCK_TABLE;
    storage_table *all = &table.storages;
    const storage *known = storages_find(address);
    if (gb_unlikely(table.is_closed) || (known != NULL && !forget_if_other(known, bytes)))
        return;
    storage *entry = enter(address, bytes, false);
    if (entry == NULL)
        return;
    entry->thread = &this_thread;
    if (this_thread.first_unsettled == 0)
        this_thread.first_unsettled = entry->number;
    this_thread.unsettled_bytes += bytes;
    if (gb_unlikely(site != NULL))
        charge(entry, site);
    entry->module = module_bytes_of(&all->by_module, profile_current_module());
    module_bytes_add(entry->module, (int64_t)bytes, all->peak);
    if (gb_unlikely(counter_add(&all->live, bytes) > all->high))
        note_high();
}

/* Python does not shut down in the middle of a pass, and asking it takes time. */
void storages_remove(const void *address)
{
    LOCK_TABLE;
    if (pass_is_under_way() ? !table.is_closed : flush_is_open())
        forget(address);
}

void storages_clear(void)
{
    address_index_clear(&table.storages.by_address, recycle);
    module_bytes_free(&table.storages.by_module);
}

GB_COLD void storages_add_failure(uint64_t bytes)
{
    site_stats *site = site_without_gil();
    LOCK_TABLE;
    gb_failed_allocation_record record = {site != NULL ? site->record.site : GB_SITE_UNKNOWN, bytes,
                                          gb_now_ns()};
    if (table.is_closed || table.is_self_test)
        return;
    GB_LOG(GB_RECORD_FAILED_ALLOCATION, GB_BODY(record));
    flush_now();
}

/* What has no site of its own is charged to the node's, so that a kept graph's bytes are whole.
 * `held` is NULL if it has no entry either. */
GB_NOINLINE static storage *adopt(storage *held, const void *address, uint64_t bytes,
                                  site_stats *saver)
{
    if (held == NULL && bytes > 0)
        held = enter(address, bytes, true);
    if (held == NULL)
        return NULL;
    held->thread = NULL;
    charge(held, saver);
    visit(saver, true);
    follow(held);
    return held;
}

storage *storages_hold(const void *address, uint64_t bytes, site_stats *saver)
{
    storage *held = storages_find(address);
    if (gb_unlikely(held == NULL || held->site == NULL))
        held = adopt(held, address, bytes, saver);
    if (held == NULL)
        return NULL;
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
    if (gb_unlikely(held->is_foreign))
        forget(held->link.address);
}
