#include "probes/holders/search.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "probes/holders/roots.h"
#include "probes/holders/stores.h"
#include "probes/recorder/block.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"

enum {
    MOST_KNOWN_HOLDERS = 4096,
    MOST_RECORDED = 64, /* in one search */
    MOST_TRIES = 4,     /* at finding one holder's storing lines */
    MOST_INNER_WATCHES = 8,
    WATCHED_ITEMS = 6, /* a watch lasts as long as it took the holder to get this many */
};

/* What is remembered of a holder from search to search. */
typedef struct known_holder {
    uint64_t items;
    uint64_t tensors;
    uint64_t sites; /* whose tensors it had when it was last watched */
    int tries;
    bool has_store;
} known_holder;

static word_index known_holders;

/* A watch points into these. */
static void forget_holders(void)
{
    stores_stop();
    for (size_t i = 0; known_holders.slots != NULL && i <= known_holders.mask; i++)
        free(known_holders.slots[i].value);
    free(known_holders.slots);
    known_holders = (word_index){0};
}

GB_BLOCK_LISTENER(.prepare = forget_holders, .end = forget_holders);

bool holder_search_begin(holder_search *search, tensor_reader *read)
{
    static _Atomic uint64_t searches;
    *search = (holder_search){.number = ++searches, .tree.read = read};
    if (py.is_free_threaded || py.PyInterpreterState_Get == NULL || !py_scope_open(&search->scope))
        return false;
    search->was_collecting = py.PyGC_Disable != NULL && py.PyGC_Disable();
    walk_from_program(&search->tree);
    return true;
}

uint32_t holder_search_add(holder_search *search, uint32_t entry, gb_holder_kind kind, gb_site site)
{
    holder added = {.record = {.search = search->number, .kind = (uint8_t)kind},
                    .entry = entry,
                    .site = site,
                    .oldest = UINT64_MAX};
    if (entry != 0) {
        const contents *inside = &search->contents[entry];
        added.oldest = walk_tensor(&search->tree, inside->first)->number;
        added.is_partial = inside->is_sampled;
    }
    if (vector_add(search->holders, added) == NULL)
        return 0;
    if (entry != 0)
        index_put(&search->by_entry, entry, (void *)search->holders.count);
    return (uint32_t)search->holders.count;
}

void holder_search_add_piles(holder_search *search)
{
    search->contents = search->scope.is_open ? find_piles(&search->tree) : NULL;
    for (uint32_t i = 1; search->contents != NULL && i < search->tree.entries.count; i++)
        if (search->contents[i].holder == i)
            holder_search_add(search, i, GB_HOLDER_PILE, 0);
}

uint32_t holder_of_entry(const holder_search *search, uint32_t entry)
{
    return (uint32_t)(uintptr_t)index_get(&search->by_entry, search->contents[entry].holder);
}

gb_holding_record *holding_of(holder_search *search, uint32_t holder_number, gb_site site)
{
    uintptr_t key = gb_hash_pair(holder_number, site) | 1;
    size_t number = (size_t)index_get(&search->by_holder_and_site, key);
    if (number != 0)
        return &search->holdings.items[number - 1];
    gb_holding_record *added =
        vector_add(search->holdings, {.holder = holder_number, .site = site});
    if (added != NULL)
        index_put(&search->by_holder_and_site, key, (void *)search->holdings.count);
    return added;
}

static known_holder *remember(uint64_t key)
{
    known_holder *known = index_get(&known_holders, key);
    if (known != NULL || known_holders.count >= MOST_KNOWN_HOLDERS)
        return known;
    known = calloc(1, sizeof *known);
    if (known != NULL && !index_put(&known_holders, key, known)) {
        free(known);
        return NULL;
    }
    return known;
}

static size_t slot_after_newest(const holder_search *search, uint32_t entry)
{
    edge place = edge_to(&search->tree, search->contents[entry].newest_item);
    return place.kind == EDGE_INDEX ? place.at + 1 : 0;
}

/* The lists inside a dict of lists are where its tensors are put. */
static void watch(const holder_search *search, const holder *one, known_holder *known)
{
    const walk *tree = &search->tree;
    const contents *all = search->contents;
    store_request request = {
        .holder = one->record.key,
        .read = tree->read,
        .newest = walk_tensor(tree, all[one->entry].last)->number,
        .next_slot = one->site == 0 ? slot_after_newest(search, one->entry) : 0,
        .site = one->site,
        .has_graphs = one->record.has_graphs,
        .is_hook_table = one->record.kind == GB_HOLDER_HOOKS,
        .is_found = &known->has_store,
    };
    stores_watch(&request, edge_to(tree, one->entry));
    if (one->record.kind != GB_HOLDER_PILE || !all[one->entry].has_pile)
        return;
    int inner = 0;
    for (uint32_t i = (uint32_t)tree->entries.count;
         --i > one->entry && inner < MOST_INNER_WATCHES;)
        if (all[i].is_pile && all[i].holder == one->entry && !all[i].has_pile) {
            request.next_slot = slot_after_newest(search, i);
            stores_watch(&request, edge_to(tree, i));
            inner++;
        }
}

/* Returns whether it is being watched. */
static bool follow_up(const holder_search *search, holder *one)
{
    gb_holder_record *record = &one->record;
    known_holder *known = remember(gb_key(gb_hash(record->key, (uint64_t)getpid())));
    if (known == NULL)
        return false;
    bool needs_watch =
        known->tries < MOST_TRIES && (!known->has_store || one->sites > known->sites);
    record->has_fixed_items = record->items == known->items && record->tensors > known->tensors;
    one->is_recorded = !one->is_partial || known->tensors == 0;
    known->items = record->items;
    known->tensors = record->tensors;
    if (needs_watch) {
        known->tries++;
        known->sites = one->sites;
        watch(search, one, known);
    }
    return needs_watch;
}

static bool is_hook_table(const char *path)
{
    size_t length = strlen(path), ending = strlen("_hooks");
    return length > ending && strcmp(path + length - ending, "_hooks") == 0;
}

static void describe(const holder_search *search, holder *one, const char *path)
{
    const walk_entry *entry = &search->tree.entries.items[one->entry];
    const walk_root *root = &search->tree.roots.items[entry->root];
    const contents *inside = &search->contents[one->entry];
    const tensor_facts *newest = walk_tensor(&search->tree, inside->last);
    gb_holder_record *record = &one->record;
    ssize_t length = inside->links == 0 ? py_length(entry->object) : -1;
    uint64_t scope = root->slot >= 0   ? gb_hash_text(0, py_frame_function(root->frame))
                     : path[0] == '\0' ? newest->site
                                       : 0;
    record->key = gb_key(gb_hash_text(gb_hash_pair(scope, one->site), path));
    record->items = one->site != 0 ? 1 : length >= 0 ? (uint64_t)length : inside->repeats + 1;
    record->tensors = inside->tensors;
    record->form = (uint8_t)newest->form;
    record->is_library = root->is_library;
    record->is_in_call = root->is_in_call;
    if (py_is_kind_of(entry->object, "collections.deque"))
        record->bound = (uint64_t)py_integer(py_get(entry->object, "maxlen"));
    if (is_hook_table(path) && py_has_flag(entry->object, PY_DICT))
        record->kind = GB_HOLDER_HOOKS;
}

/* Returns how long it should be watched for, or 0. */
static uint64_t record_holder(const holder_search *search, holder *one, uint64_t now)
{
    gb_holder_record *record = &one->record;
    char path[LONGEST_PATH] = "";
    const char *type = NULL, *item_type = NULL;
    bool is_watched = false;
    record->age = now - MIN(one->oldest, now);
    record->key = gb_key(gb_hash(GB_RECORD_HOLDER, one->site));
    one->is_recorded = true;
    if (one->entry != 0) {
        const walk_entry *entries = search->tree.entries.items;
        write_path(&search->tree, one->entry, path);
        describe(search, one, path);
        type = py_type_name(entries[one->entry].object);
        item_type = py_type_name(entries[search->contents[one->entry].newest_item].object);
        is_watched = follow_up(search, one);
    }
    if (one->is_recorded)
        GB_LOG(GB_RECORD_HOLDER, GB_BODY(*record), gb_text(path), gb_text(type),
               gb_text(item_type));
    return is_watched
               ? WATCHED_ITEMS * (record->age / MAX(MIN(record->items, record->tensors), 1) + 1)
               : 0;
}

static void record_holdings(holder_search *search)
{
    word_index totals = {0}; /* by site, its first holding, which has the sums */
    vector_each(kept, search->holdings)
    {
        gb_holding_record *first = index_get(&totals, kept->site | 1);
        if (first == NULL)
            index_put(&totals, kept->site | 1, first = kept);
        first->all_nodes += kept->nodes;
        first->all_bytes += kept->bytes;
    }
    vector_each(kept, search->holdings)
    {
        const gb_holding_record *first = index_get(&totals, kept->site | 1);
        const holder *owner = holder_numbered(search, (uint32_t)kept->holder);
        gb_holding_record record = *kept;
        if (!owner->is_recorded || first == NULL)
            continue;
        record.holder = owner->record.key;
        record.all_nodes = first->all_nodes;
        record.all_bytes = first->all_bytes;
        GB_LOG(GB_RECORD_HOLDING, GB_BODY(record));
    }
    free(totals.slots);
}

uint64_t holder_search_end(holder_search *search, uint64_t now)
{
    uint64_t duration = 0;
    int named = 0;
    vector_each(kept, search->holdings) holder_numbered(search, (uint32_t)kept->holder)->sites +=
        kept->tensors > 0;
    vector_each(one, search->holders)
    {
        bool is_wanted = one->is_due && (one->entry == 0 || named++ < MOST_RECORDED);
        uint64_t wanted = is_wanted ? record_holder(search, one, now) : 0;
        duration = MAX(duration, wanted);
    }
    record_holdings(search);
    walk_free(&search->tree);
    free(search->contents);
    free(search->holders.items);
    free(search->by_entry.slots);
    free(search->holdings.items);
    free(search->by_holder_and_site.slots);
    if (search->was_collecting)
        py.PyGC_Enable();
    if (duration > 0)
        stores_start();
    py_scope_close(&search->scope);
    return duration > 0 ? now + duration : 0;
}
