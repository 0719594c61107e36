#include "probes/pytorch/births.h"

#include "probes/base/guest.h"
#include "probes/pytorch/origins.h"
#include "probes/pytorch/site_stats.h"
#include "probes/spool/phase.h"

enum {
    MOST_PENDING = 16,
    MOST_INNER_STORAGES = 4,
    MOST_USERS = 64,
    MOST_NODES_SINCE_SLICE = 8,
};

/* An op saves its inputs before its node is born, and its outputs afterwards. */
static GB_THREAD_LOCAL struct {
    const torch_node *last_born; /* NULL once another is being constructed */
    uint64_t work;               /* when that was born */
    size_t pending_count;
    struct saving {
        const void *address;
        uint64_t bytes;
    } pending[MOST_PENDING];
} this_thread;

static bool add_to(small_vector *list, void *item)
{
    bool fits = small_vector_add(list, item);
    if (!fits)
        node_table_give_up(NO_MEMORY);
    return fits;
}

static void hold_storage(node *saver, const struct saving *saved)
{
    storage *held = storages_hold(saved->address, saved->bytes, saver->site);
    if (held == NULL)
        return;
    add_to(&saver->saved, held);
    uint32_t step = (uint32_t)table.runs + 1;
    if (held->counted_in != step)
        profile_count_saved(saver->profiled, held->link.address, held->bytes);
    held->counted_in = step;
}

/* A loop over layers meets each parameter once, and a loop over data meets the same ones again. */
static void use_leaf(node *leaf, site_stats *next_user)
{
    uint64_t *forward_step = &leaf->stamps[GB_CLOCK_FORWARD].tick;
    for (uint32_t i = 0; *forward_step == table.forward_step && i < leaf->inputs.count; i++)
        if (small_vector_items(&leaf->inputs)[i] == next_user)
            node_table_tick(&table.forward_step, gb_now_ns());
    if (*forward_step != table.forward_step || leaf->inputs.count == MOST_USERS)
        small_vector_clear(&leaf->inputs);
    *forward_step = table.forward_step;
    add_to(&leaf->inputs, next_user);
}

static void stamp_node(node *entry, const node *deepest)
{
    const uint64_t ticks[GB_CLOCKS] = {*node_table_run_clock(), table.forward_step};
    entry->depth = deepest != NULL ? deepest->depth + 1 : 0;
    each_clock (clock) {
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

/* `deepest` is the deepest input so far, or NULL. */
static void link_input(node *entry, node *input, const node **deepest)
{
    if (entry->parameter == NULL)
        entry->parameter = as_parameter(input);
    if (input->type->is_leaf || !add_to(&entry->inputs, input))
        return;
    input->references++;
    if (*deepest == NULL || input->depth > (*deepest)->depth)
        *deepest = input;
}

/* After `base[i] = value`, CopySlices keeps the node of the slice, though not as an input. Left
 * alone, that would look like a root. */
GB_COLD static void link_hidden_slice(node *copy)
{
    const node *base = node_table_find(torch_edge_at(torch_inputs(copy->link.address), 0));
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
    if (clone != NULL && gb_unlikely(clone->type->is_clone) && clone->saved.count > 0 &&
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
        node_table_tick(&table.forward_step, gb_now_ns());
    if (forward->tick != table.forward_step || forward->step == 0)
        site->first_of_step = entry->number;
}

/* Its inputs have been linked. */
static void count_node(node *entry, const node *deepest, origin from)
{
    entry->site = from.site;
    entry->number = node_table_next_number();
    table.births++;
    entry->profiled = from.profiled;
    profile_count_node(entry->profiled);
    if (entry->parameter == NULL)
        entry->parameter = deepest != NULL ? deepest->parameter : NULL;
    else if (!entry->type->is_cast)
        use_leaf(entry->parameter, entry->site);
    if (gb_unlikely(entry->type->is_copy_slices))
        link_hidden_slice(entry);
    link_hidden_clone(entry);
    tick_if_site_starts_again(entry, deepest);
    stamp_node(entry, deepest);
    entry->older = table.newest;
    if (table.newest != NULL)
        table.newest->newer = entry;
    table.newest = entry;
    if (!site_stats_count_birth(entry, deepest))
        node_table_give_up(NO_MEMORY);
}

GB_COLD static void count_unseen_node(node *entry, origin from)
{
    const node *deepest = NULL;
    each_edge (edge, torch_inputs(entry->link.address)) {
        node *input = node_table_find(*edge);
        if (input != NULL)
            link_input(entry, input, &deepest);
    }
    count_node(entry, deepest, from);
}

/* Some nodes get no call of set_gradient_edge: leaves, and the one that a view is given when its
 * base has changed. They are entered when they are first used. May return NULL. */
static node *find_input(const torch_node *target, origin from)
{
    node *input = node_table_find(target);
    if (input == NULL && (input = node_table_add(target)) != NULL && !input->type->is_leaf)
        count_unseen_node(input, from);
    return input;
}

/* A node with several outputs comes here for each. May return NULL. */
static node *enter(const torch_node *born, origin from)
{
    node *entry = node_table_find(born);
    if (gb_unlikely(entry != NULL))
        return entry;
    entry = node_table_add(born);
    if (gb_unlikely(entry == NULL || entry->type->is_leaf))
        return entry;
    const node *deepest = NULL;
    each_edge (edge, torch_inputs(born)) {
        node *input = *edge != NULL ? find_input(*edge, from) : NULL;
        if (input != NULL)
            link_input(entry, input, &deepest);
    }
    count_node(entry, deepest, from);
    return entry;
}

void births_note_construction(void)
{
    this_thread.last_born = NULL;
}

static void note_saving(struct saving saved)
{
    if (saved.address == NULL)
        return;
    if (this_thread.last_born == NULL) {
        if (this_thread.pending_count < MOST_PENDING)
            this_thread.pending[this_thread.pending_count++] = saved;
        return;
    }
    LOCK_TABLE;
    node *entry = node_table_find(this_thread.last_born);
    if (entry != NULL && !entry->type->is_leaf && !table.is_closed)
        hold_storage(entry, &saved);
}

/* We cannot see into a packed or wrapped tensor, so the node may hold whatever was made with it.
 * That counts for as long as it stays allocated. */
GB_COLD static void note_saving_all_since(uint64_t work)
{
    const void *addresses[MOST_INNER_STORAGES];
    size_t count = storages_list_newest(work, addresses, MOST_INNER_STORAGES);
    for (size_t i = 0; i < count; i++)
        note_saving((struct saving){addresses[i], 0});
}

static void count_birth(const torch_node *born, site_stats *in_pass)
{
    uint64_t key = origin_key(in_pass);
    LOCK_TABLE;
    origin from = origin_of(key, in_pass);
    profile_note_birth(from.profiled, in_pass != NULL);
    node *entry = from.site != NULL && !table.is_closed ? enter(born, from) : NULL;
    if (entry != NULL && !entry->type->is_leaf && !table.is_closed) {
        storages_settle(entry->site, in_pass != NULL, true);
        for (size_t i = 0; i < this_thread.pending_count; i++)
            hold_storage(entry, &this_thread.pending[i]);
    }
    this_thread.pending_count = 0;
}

void births_add(const torch_node *born, const torch_tensor *output, site_stats *in_pass)
{
    uint64_t bytes;
    if (in_pass != NULL && torch_is_fake(output)) /* compiled autograd is tracing, and keeps some */
        return;
    this_thread.last_born = born;
    count_birth(born, in_pass);
    if (torch_storage(output, &bytes) == NULL)
        note_saving_all_since(this_thread.work);
    this_thread.work = table.work;
}

GB_COLD static void note_hidden_saving(const torch_tensor *given, uint64_t work)
{
    uint64_t bytes;
    note_saving((struct saving){torch_storage(given, &bytes), 0});
    note_saving_all_since(work);
}

void births_add_saved(const torch_tensor *given, const torch_tensor *kept, uint64_t work)
{
    struct saving saved;
    saved.address = torch_storage(kept, &saved.bytes);
    if (saved.address == NULL)
        note_hidden_saving(given, work);
    else
        note_saving(saved);
}
