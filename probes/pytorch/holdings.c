#include "probes/pytorch/holdings.h"

#include <sys/param.h>

#include "probes/pytorch/retainers.h"
#include "probes/pytorch/site_stats.h"
#include "probes/pytorch/tensors.h"

enum {
    LONGEST_ITERATION = 1000 /* in nodes, one behind another */
};

/* The first holder to come gets it. */
static void claim_storage(holder_search *search, uint32_t number, storage *held, bool is_own)
{
    if (held == NULL || held->search == (uint32_t)search->number ||
        !site_has_piled_bytes(held->site))
        return;
    gb_holding_record *kept = holding_of(search, number, held->site->record.site);
    if (kept == NULL)
        return;
    held->search = (uint32_t)search->number;
    kept->bytes += held->bytes;
    kept->own_bytes += is_own ? held->bytes : 0;
    holder_numbered(search, number)->is_due |= site_has_due_bytes(held->site);
}

static void claim_tensor(holder_search *search, uint32_t number, const tensor_facts *facts)
{
    holder *owner = holder_numbered(search, number);
    node *maker = node_of_tensor(facts);
    gb_holding_record *kept = holding_of(search, number, facts->site);
    if (kept != NULL)
        kept->tensors++;
    claim_storage(search, number, storage_of_tensor(facts), true);
    if (maker == NULL)
        return;
    owner->record.has_graphs = true;
    owner->is_due |= site_has_due_nodes(maker->site);
    if (maker->search.holder == 0)
        maker->search.holder = number;
    if (maker->search.retainer != NULL)
        maker->search.retainer->search.has_holder = true;
}

static node *deepest_input(node *entry)
{
    node *deepest = NULL;
    for (uint32_t i = 0; i < entry->inputs.count; i++) {
        node *input = small_vector_items(&entry->inputs)[i];
        deepest = deepest == NULL || input->depth > deepest->depth ? input : deepest;
    }
    return deepest;
}

/* A line may make several tensors, as an LSTM's does. The one that is carried is built on its own
 * like, and of those it is the last. */
static uint64_t rank_as_tip(node *tip)
{
    node *behind = deepest_input(tip);
    for (int steps = 0; behind != NULL && steps < LONGEST_ITERATION; steps++) {
        if (behind->site == tip->site && behind->type == tip->type)
            return UINT64_C(1) << 63 | tip->number;
        behind = deepest_input(behind);
    }
    return tip->number;
}

static void choose_tips(const holder_search *search)
{
    for (uint32_t i = 1; i < search->tree.entries.count; i++) {
        const tensor_facts *facts = walk_tensor(&search->tree, i);
        node *tip = facts != NULL ? node_of_tensor(facts) : NULL;
        if (tip == NULL || !tip->site->search.is_carrier || search->contents[i].holder != 0)
            continue;
        uint64_t rank = rank_as_tip(tip);
        tip->site->search.tip = rank > tip->site->search.tip_rank ? i : tip->site->search.tip;
        tip->site->search.tip_rank = MAX(rank, tip->site->search.tip_rank);
    }
}

/* What is carried may be a tuple, as in `output, state = lstm(x, state)`. */
static uint32_t add_chain(holder_search *search, uint32_t tip, gb_site site)
{
    uint32_t parent = search->tree.entries.items[tip].parent;
    bool is_in_tuple = parent != 0 && py_is(search->tree.entries.items[parent].object, "tuple");
    return holder_search_add(search, is_in_tuple ? parent : tip, GB_HOLDER_CHAIN, site);
}

/* A tensor that is in several holders goes to one that has it as an item, if any does. */
static void claim_tensors(holder_search *search, bool items)
{
    for (uint32_t i = 1; i < search->tree.entries.count; i++) {
        const tensor_facts *facts = walk_tensor(&search->tree, i);
        bool is_item = search->contents[i].holder == search->tree.entries.items[i].parent;
        if (facts == NULL || is_item != items)
            continue;
        const node *maker = node_of_tensor(facts);
        uint32_t number = maker != NULL && maker->site->search.tip == i
                              ? add_chain(search, i, facts->site)
                              : holder_of_entry(search, i);
        if (number != 0)
            claim_tensor(search, number, facts);
    }
}

static bool is_being_computed(const node *root)
{
    return root->stamps[GB_CLOCK_FORWARD].tick == table.forward_step &&
           root->stamps[GB_CLOCK_BACKWARD].tick == *node_table_run_clock() &&
           !root->search.retainer->search.is_carrier;
}

static void claim_unheld_root(holder_search *search, node *root, bool is_thorough)
{
    site_stats *retainer = root->search.retainer;
    bool is_unexplained = 2 * retainer->search.unexplained > retainer->search.roots;
    retainer->is_out_of_reach = is_unexplained && (is_thorough || retainer->is_out_of_reach);
    if (retainer->search.stand_in == 0)
        retainer->search.stand_in = holder_search_add(
            search, 0, retainer->is_out_of_reach ? GB_HOLDER_NONE : GB_HOLDER_NOT_FOUND,
            retainer->record.site);
    uint32_t number = root->search.holder = retainer->search.stand_in;
    gb_holding_record *kept =
        number != 0 ? holding_of(search, number, root->site->record.site) : NULL;
    if (kept == NULL)
        return;
    kept->tensors++;
    holder_numbered(search, number)->record.has_graphs = true;
    holder_numbered(search, number)->is_due |= site_has_due_nodes(retainer);
}

static void claim_node(holder_search *search, node *entry)
{
    uint32_t number = entry->search.holder;
    holder *owner = holder_numbered(search, number);
    gb_holding_record *kept = holding_of(search, number, entry->site->record.site);
    if (kept != NULL)
        kept->nodes++;
    owner->oldest = MIN(owner->oldest, entry->number);
    owner->record.is_differentiated |= entry->is_differentiated;
    owner->record.is_variable |= entry->awaited_by != 0 && entry->site->record.site == owner->site;
    if (entry->site->leaves_graphs_in_grads)
        owner->record.grad_site = entry->site->record.site;
    for (uint32_t i = 0; i < entry->saved.count; i++)
        claim_storage(search, number, small_vector_items(&entry->saved)[i], false);
    for (uint32_t i = 0; i < entry->inputs.count; i++) {
        node *input = small_vector_items(&entry->inputs)[i];
        input->search.holder = input->search.holder != 0 ? input->search.holder : number;
    }
}

/* A dict with a running average of each parameter looks like a pile, but all its tensors are new.
 */
static void find_sets_of_chains(holder_search *search)
{
    vector_each(one, search->holders)
    {
        if (one->record.kind != GB_HOLDER_PILE)
            continue;
        const tensor_facts *first = walk_tensor(&search->tree, search->contents[one->entry].first);
        const node *maker = node_of_tensor(first);
        if (maker == NULL || !maker->site->search.is_carrier ||
            2 * (table.work - first->number) > table.work - one->oldest)
            continue;
        one->record.kind = GB_HOLDER_CHAIN;
        one->site = first->site;
    }
}

/* The holders of one graph are recorded together, since each has what the others do not. */
static void make_due_together(holder_search *search)
{
    for (int round = 0; round < 2; round++)
        for (uint32_t i = 1; i < search->tree.entries.count; i++) {
            const tensor_facts *facts = walk_tensor(&search->tree, i);
            const node *maker = facts != NULL ? node_of_tensor(facts) : NULL;
            uint32_t number = maker == NULL ? 0 : holder_of_entry(search, i) ?: maker->search.holder;
            if (number == 0 || maker->search.retainer == NULL)
                continue;
            bool *is_due = &holder_numbered(search, number)->is_due;
            *is_due = maker->search.retainer->search.has_due_holder |= *is_due;
        }
}

void find_holdings(holder_search *search, bool is_thorough)
{
    if (search->contents != NULL) {
        choose_tips(search);
        claim_tensors(search, true);
        claim_tensors(search, false);
    }
    each_searched_node(entry)
    {
        if (entry->search.holder == 0 && entry->search.is_root &&
            !entry->search.retainer->search.has_holder && !is_being_computed(entry))
            claim_unheld_root(search, entry, is_thorough);
        if (entry->search.holder != 0)
            claim_node(search, entry);
    }
    if (search->contents != NULL) {
        find_sets_of_chains(search);
        make_due_together(search);
    }
}
