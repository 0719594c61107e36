#include "probes/pytorch/node_table.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/cpython/api.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/site_stats.h"

enum {
    MOST_PENDING = 16,
    MOST_USERS = 64,
};

/* Charged to the site that saved it first, for as long as any node holds it. */
typedef struct storage {
    const void *address;
    uint64_t bytes;
    uint64_t references;
    site_stats *payer;
} storage;

node_table table = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* An op saves its inputs before its node is born, and its outputs afterwards. */
static GB_THREAD_LOCAL struct {
    uint64_t run_clock;
    const torch_node *last_born;
    uint64_t sequence_number; /* when that was born */
    size_t pending_count;
    struct saving {
        const void *address;
        uint64_t bytes;
    } pending[MOST_PENDING];
} this_thread;

void node_table_give_up(const char *why)
{
    if (!table.is_closed && !table.is_self_test)
        gb_record_inconclusive(GB_REASON_UNOBSERVED, why);
    table.is_closed = true;
}

static bool add_to(small_vector *list, void *item)
{
    bool fits = small_vector_add(list, item);
    if (!fits)
        node_table_give_up(NO_MEMORY);
    return fits;
}

void node_table_tick(uint64_t *clock)
{
    *clock = ++table.ticks;
    flush_if_due();
}

uint64_t *node_table_run_clock(void)
{
    if (this_thread.run_clock == 0)
        this_thread.run_clock = ++table.ticks;
    return &this_thread.run_clock;
}

static void hold_storage(node *retainer, const struct saving *saved)
{
    storage *held = index_get(&table.storages, (uintptr_t)saved->address);
    if (held == NULL) {
        held = malloc(sizeof *held);
        if (held == NULL || !index_put(&table.storages, (uintptr_t)saved->address, held)) {
            node_table_give_up(NO_MEMORY);
            free(held);
            return;
        }
        *held = (storage){saved->address, saved->bytes, 0, retainer->site};
        retainer->site->record.bytes += held->bytes;
    }
    held->references += add_to(&retainer->saved, held);
}

static void release_storages(node *retainer)
{
    for (uint32_t i = 0; i < retainer->saved.count; i++) {
        storage *held = small_vector_items(&retainer->saved)[i];
        if (--held->references > 0)
            continue;
        held->payer->record.bytes -= held->bytes;
        site_stats_mark_changed(held->payer);
        free(index_take(&table.storages, (uintptr_t)held->address));
    }
    small_vector_clear(&retainer->saved);
}

/* An entry outlasts its node only if PyTorch frees an input before the node that used it. */
static void release(node *entry)
{
    if (--entry->references > 0)
        return;
    entry->older = table.spare;
    table.spare = entry;
}

static node *new_entry(const torch_node *born, const node_type *type)
{
    node *entry = table.spare;
    if (entry != NULL)
        table.spare = entry->older;
    else
        entry = malloc(sizeof *entry);
    if (entry == NULL || !index_put(&table.nodes, (uintptr_t)born, entry)) {
        node_table_give_up(NO_MEMORY);
        free(entry);
        return NULL;
    }
    *entry = (node){.type = type, .references = 1};
    return entry;
}

/* A loop over layers meets each parameter once, and a loop over data meets the same ones again. */
static void use_leaf(node *leaf, site_stats *next_user)
{
    uint64_t *forward_step = &leaf->stamps[GB_CLOCK_FORWARD].tick;
    for (uint32_t i = 0; *forward_step == table.forward_step && i < leaf->inputs.count; i++)
        if (small_vector_items(&leaf->inputs)[i] == next_user)
            node_table_tick(&table.forward_step);
    if (*forward_step != table.forward_step || leaf->inputs.count == MOST_USERS)
        small_vector_clear(&leaf->inputs);
    *forward_step = table.forward_step;
    add_to(&leaf->inputs, next_user);
}

static void stamp_node(node *entry, const node *deepest)
{
    const uint64_t ticks[GB_CLOCKS] = {*node_table_run_clock(), table.forward_step};
    entry->depth = deepest != NULL ? deepest->depth + 1 : 0;
    for (int clock = 0; clock < GB_CLOCKS; clock++) {
        stamp *own = &entry->stamps[clock];
        if (deepest != NULL)
            *own = deepest->stamps[clock];
        if (deepest != NULL && own->tick != ticks[clock]) {
            own->span++;
            own->carrier = deepest->site;
        }
        own->tick = ticks[clock];
    }
}

/* Autocast makes one copy of each parameter, which is used in its stead from then on. */
static node *as_parameter(node *input)
{
    if (input->type->is_leaf)
        return input;
    return input->type->is_cast && input->depth == 0 ? input->parameter : NULL;
}

/* Returns the deepest input, or NULL. */
static const node *link_inputs(node *entry, const torch_node *born)
{
    const torch_vector *edges = torch_inputs(born);
    const node *deepest = NULL;
    for (size_t i = 0, count = torch_edge_count(edges); i < count; i++) {
        const torch_node *target = torch_edge_at(edges, i);
        node *input = target != NULL ? index_get(&table.nodes, (uintptr_t)target) : NULL;
        if (input != NULL && entry->parameter == NULL)
            entry->parameter = as_parameter(input);
        if (input != NULL && !input->type->is_leaf && add_to(&entry->inputs, input)) {
            input->references++;
            deepest = deepest == NULL || input->depth > deepest->depth ? input : deepest;
        }
    }
    if (entry->parameter == NULL)
        entry->parameter = deepest != NULL ? deepest->parameter : NULL;
    else if (!entry->type->is_cast)
        use_leaf(entry->parameter, entry->site);
    return deepest;
}

static node *enter(const torch_node *born, site_stats *site)
{
    const node_type *type = torch_type_of(born);
    if (type == NULL)
        node_table_give_up("a kind of PyTorch's autograd nodes cannot be watched");
    node *entry = type != NULL ? new_entry(born, type) : NULL;
    if (entry == NULL || type->is_leaf)
        return entry;
    entry->site = site;
    const node *deepest = link_inputs(entry, born);
    const growth_tracker *forward = &site->growth[GB_CLOCK_FORWARD];
    if (forward->tick == table.forward_step && forward->born >= GB_LONGEST_FORWARD_STEP)
        node_table_tick(&table.forward_step);
    stamp_node(entry, deepest);
    entry->older = table.newest;
    if (table.newest != NULL)
        table.newest->newer = entry;
    table.newest = entry;
    if (!site_stats_count_birth(entry, deepest))
        node_table_give_up(NO_MEMORY);
    return entry;
}

/* Some nodes get no call of set_gradient_edge: leaves, and the one that a view is given when its
 * base has changed. They are entered when they are first used. */
static node *enter_with_inputs(const torch_node *born, site_stats *site)
{
    const torch_vector *edges = torch_inputs(born);
    for (size_t i = 0, count = torch_edge_count(edges); i < count; i++) {
        const torch_node *input = torch_edge_at(edges, i);
        if (input != NULL && index_get(&table.nodes, (uintptr_t)input) == NULL)
            enter(input, site);
    }
    return enter(born, site);
}

void node_table_add_birth(const torch_node *born, const torch_tensor *output, site_stats *site)
{
    this_thread.last_born = born;
    this_thread.sequence_number = torch_sequence_number();
    site = site != NULL ? site : site_stats_here();
    LOCK_TABLE;
    node *entry = index_get(&table.nodes, (uintptr_t)born);
    if (entry == NULL && site != NULL && !table.is_closed)
        entry = enter_with_inputs(born, site);
    if (entry != NULL && !entry->type->is_leaf && !table.is_closed) {
        add_to(&entry->outputs, (void *)output);
        for (size_t i = 0; i < this_thread.pending_count; i++)
            hold_storage(entry, &this_thread.pending[i]);
    }
    this_thread.pending_count = 0;
}

void node_table_add_saved(const torch_tensor *tensor)
{
    struct saving saved;
    saved.address = torch_storage(tensor, &saved.bytes);
    if (saved.address == NULL)
        return;
    if (torch_sequence_number() != this_thread.sequence_number) {
        if (this_thread.pending_count < MOST_PENDING)
            this_thread.pending[this_thread.pending_count++] = saved;
        return;
    }
    LOCK_TABLE;
    node *entry = index_get(&table.nodes, (uintptr_t)this_thread.last_born);
    if (entry != NULL && !entry->type->is_leaf && !table.is_closed)
        hold_storage(entry, &saved);
}

int node_table_add_reached(const torch_node *reached, const pass *by)
{
    LOCK_TABLE;
    node *entry = index_get(&table.nodes, (uintptr_t)reached);
    if (entry == NULL || entry->type->is_leaf || entry->awaited_by == by->number || table.is_closed)
        return 0;
    if (!by->keeps_graph)
        release_storages(entry);
    if (entry->is_backpropagated || by->builds_graph)
        return 0;
    entry->is_backpropagated = true;
    site_stats_count_backpropagated(entry, by);
    return 1;
}

/* What Python frees as it shuts down was alive when the program ended, and stays so on the table.
 */
static void note_death(const torch_node *dying)
{
    LOCK_TABLE;
    if (!table.is_closed && py.Py_IsFinalizing())
        flush_and_close();
    node *entry = table.is_closed ? NULL : index_take(&table.nodes, (uintptr_t)dying);
    if (entry == NULL)
        return;
    if (!entry->type->is_leaf) {
        site_stats_count_death(entry);
        release_storages(entry);
        small_vector_clear(&entry->outputs);
        for (uint32_t i = 0; i < entry->inputs.count; i++)
            release(small_vector_items(&entry->inputs)[i]);
        *(entry->newer != NULL ? &entry->newer->older : &table.newest) = entry->older;
        if (entry->older != NULL)
            entry->older->newer = entry->newer;
    }
    small_vector_clear(&entry->inputs);
    release(entry);
}

/* Another thread may have been in the middle of an entry, so the the table are left as they are. */
static void start_afresh(void)
{
    table = (node_table){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ticks = table.ticks,
        .is_self_test = table.is_self_test,
    };
    flush_at_exit();
}

bool node_table_open(bool is_self_test)
{
    table.is_self_test = is_self_test;
    flush_at_exit();
    return torch_learn_layout(note_death) && pthread_atfork(NULL, NULL, start_afresh) == 0;
}
