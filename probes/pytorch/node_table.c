#include "probes/pytorch/node_table.h"

#include <stdlib.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/pytorch/flush.h"
#include "probes/pytorch/site_stats.h"

enum {
    MOST_PENDING = 16,
    MOST_INNER_STORAGES = 4,
    MOST_USERS = 64,
    MOST_NODES_SINCE_SLICE = 8,
};

node_table table;

/* An op saves its inputs before its node is born, and its outputs afterwards. */
static GB_THREAD_LOCAL struct {
    uint64_t run_clock;
    cost *profiled; /* of the node that is being born */
    const torch_node *last_born;
    uint64_t sequence_number; /* when that was born */
    uint64_t work;            /* likewise */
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

/* A new thread goes on with the step that it was started in, as DataParallel's replicas do. */
uint64_t *node_table_run_clock(void)
{
    if (table.backward_step == 0)
        table.backward_step = ++table.ticks;
    if (this_thread.run_clock <= table.first_tick)
        this_thread.run_clock = table.backward_step;
    return &this_thread.run_clock;
}

static void hold_storage(node *saver, const struct saving *saved)
{
    storage *held = storages_hold(saved->address, saved->bytes, saver->site);
    if (held == NULL)
        return;
    add_to(&saver->saved, held);
    if (held->counted_in != table.runs + 1)
        profile_count_saved(saver->profiled, held->address, held->bytes);
    held->counted_in = table.runs + 1;
}

static void release_storages(node *saver)
{
    for (uint32_t i = 0; i < saver->saved.count; i++)
        storages_release(small_vector_items(&saver->saved)[i]);
    small_vector_clear(&saver->saved);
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

/* After `base[i] = value`, CopySlices keeps the node of the slice, though not as an input. Left
 * alone, that would look like a root. */
static void link_hidden_slice(node *copy, const torch_node *born)
{
    const node *base = index_get(&table.nodes, (uintptr_t)torch_edge_at(torch_inputs(born), 0));
    node *slice = table.newest;
    for (int i = 0; i < MOST_NODES_SINCE_SLICE && slice != NULL && base != NULL;
         i++, slice = slice->older) {
        const node *behind = slice;
        while (behind != base && behind->inputs.count == 1 && behind->number > base->number)
            behind = behind->inputs.inline_items[0];
        if (behind == base && slice != base && slice->references == 1 &&
            add_to(&copy->inputs, slice)) {
            slice->references++;
            return;
        }
    }
}

/* An op that works in place may save a clone of its input, whose node it then keeps. That saving
 * comes just after the clone's birth, and so has been taken for the clone's own. */
static void link_hidden_clone(node *entry)
{
    node *clone = table.newest;
    if (clone != NULL && clone->type->is_clone && clone->saved.count > 0 &&
        clone->references == 1 && add_to(&entry->inputs, clone))
        clone->references++;
}

/* Whether the op that is under way takes data that was made since `number`. */
static bool takes_new_data(uint64_t number)
{
    for (size_t i = 0; i < this_thread.pending_count; i++) {
        const storage *input = storages_find(this_thread.pending[i].address);
        if (input != NULL && input->number > number && !input->is_result)
            return true;
    }
    return false;
}

/* A loop need not use a parameter twice: it may make a model each time. Then new data still meets
 * the parameters at the foot of a graph, which a loop over layers does only once. */
static void tick_if_site_starts_again(node *entry, const node *deepest)
{
    site_stats *site = entry->site;
    const growth_tracker *forward = &site->growth[GB_CLOCK_FORWARD];
    bool is_at_foot = deepest == NULL || deepest->depth == 0;
    if (forward->tick == table.forward_step && forward->step > 0 &&
        (forward->visits >= GB_LONGEST_FORWARD_STEP ||
         (is_at_foot && takes_new_data(site->first_of_step))))
        node_table_tick(&table.forward_step);
    if (forward->tick != table.forward_step || forward->step == 0)
        site->first_of_step = entry->number;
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
    entry->number = node_table_next_number();
    table.births++;
    entry->profiled = this_thread.profiled;
    profile_count_node(entry->profiled);
    const node *deepest = link_inputs(entry, born);
    if (type->is_copy_slices)
        link_hidden_slice(entry, born);
    link_hidden_clone(entry);
    tick_if_site_starts_again(entry, deepest);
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

static void note_saving(struct saving saved)
{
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

/* We cannot see into a packed or wrapped tensor, so the node may hold whatever was made with it.
 * That counts for as long as it stays allocated. */
static void note_saving_all_since(uint64_t work)
{
    const void *addresses[MOST_INNER_STORAGES];
    size_t count = storages_list_newest(work, addresses, MOST_INNER_STORAGES);
    for (size_t i = 0; i < count; i++)
        note_saving((struct saving){addresses[i], 0});
}

static void count_birth(const torch_node *born, site_stats *site)
{
    bool is_in_pass = site != NULL;
    site = is_in_pass ? site : site_stats_here();
    this_thread.profiled =
        site != NULL ? profile_locate_birth(site->record.site, is_in_pass) : NULL;
    LOCK_TABLE;
    node *entry = index_get(&table.nodes, (uintptr_t)born);
    if (entry == NULL && site != NULL && !table.is_closed)
        entry = enter_with_inputs(born, site);
    if (entry != NULL && !entry->type->is_leaf && !table.is_closed) {
        storages_settle(entry->site, is_in_pass, true);
        for (size_t i = 0; i < this_thread.pending_count; i++)
            hold_storage(entry, &this_thread.pending[i]);
    }
    this_thread.pending_count = 0;
}

void node_table_add_birth(const torch_node *born, const torch_tensor *output, site_stats *site)
{
    uint64_t bytes;
    if (site != NULL && torch_is_fake(output)) /* compiled autograd is tracing, and keeps some */
        return;
    this_thread.last_born = born;
    this_thread.sequence_number = torch_sequence_number();
    count_birth(born, site);
    if (torch_storage(output, &bytes) == NULL)
        note_saving_all_since(this_thread.work);
    this_thread.work = table.work;
}

void node_table_add_saved(const torch_tensor *given, const torch_tensor *kept, uint64_t work)
{
    struct saving saved;
    saved.address = torch_storage(kept, &saved.bytes);
    if (saved.address == NULL) {
        note_saving((struct saving){torch_storage(given, &saved.bytes), 0});
        note_saving_all_since(work);
    }
    note_saving(saved);
}

int node_table_add_reached(const torch_node *reached, const pass *by)
{
    LOCK_TABLE;
    node *entry = index_get(&table.nodes, (uintptr_t)reached);
    profile_visit_node(entry != NULL ? entry->profiled : NULL);
    if (entry == NULL || entry->type->is_leaf || entry->awaited_by == by->number || table.is_closed)
        return 0;
    entry->is_differentiated = true;
    if (!by->keeps_graph)
        release_storages(entry);
    if (entry->is_backpropagated || by->builds_graph)
        return 0;
    entry->is_backpropagated = true;
    site_stats_count_backpropagated(entry, by);
    return 1;
}

static void note_death(const torch_node *dying)
{
    LOCK_TABLE;
    node *entry = flush_is_open() ? index_take(&table.nodes, (uintptr_t)dying) : NULL;
    if (entry == NULL)
        return;
    if (!entry->type->is_leaf) {
        site_stats_count_death(entry);
        release_storages(entry);
        for (uint32_t i = 0; i < entry->inputs.count; i++)
            release(small_vector_items(&entry->inputs)[i]);
        *(entry->newer != NULL ? &entry->newer->older : &table.newest) = entry->older;
        if (entry->older != NULL)
            entry->older->newer = entry->newer;
    }
    small_vector_clear(&entry->inputs);
    release(entry);
}

/* Another thread may have been in the middle of an entry, so the old ones are left as they are. */
static void start_afresh(void)
{
    table = (node_table){
        .ticks = table.ticks,
        .is_forked = true,
        .is_self_test = table.is_self_test,
    };
    flush_at_exit();
}

static void watch_forks(void)
{
    table.is_closed = pthread_atfork(NULL, NULL, start_afresh) != 0;
}

void node_table_prepare_for_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}

static void forget_nodes(void)
{
    for (size_t i = 0; table.nodes.slots != NULL && i <= table.nodes.mask; i++) {
        node *entry = table.nodes.slots[i].value;
        if (entry == NULL)
            continue;
        release_storages(entry);
        small_vector_clear(&entry->inputs);
        entry->older = table.spare;
        table.spare = entry;
    }
    free(table.nodes.slots);
}

void node_table_clear(void)
{
    forget_nodes();
    storages_clear();
    site_stats_clear();
    node_table empty = {
        .generation = table.generation + 1,
        .storages.spare = table.storages.spare,
        .spare = table.spare,
        .spare_sites = table.spare_sites,
        .ticks = table.ticks,
        .work = table.work,
        .first_tick = table.ticks,
        .first_work = table.work,
    };
    /* All but the lock, which other threads may be trying. */
    memcpy(&table.generation, &empty.generation, sizeof table - offsetof(node_table, generation));
}

bool node_table_open(bool is_self_test)
{
    table.is_self_test = is_self_test;
    flush_at_exit();
    node_table_prepare_for_fork();
    return !table.is_closed && torch_learn_layout(note_death);
}
