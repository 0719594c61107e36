/* Stores what holds tensors, and the lines that put them there. */
#include "src/collect/ingest/event.h"

bool on_holder(const event *it)
{
    static const char *const kinds[GB_HOLDER_KINDS] = {
        [GB_HOLDER_PILE] = "pile",   [GB_HOLDER_CHAIN] = "chain",
        [GB_HOLDER_HOOKS] = "hooks", [GB_HOLDER_NOT_FOUND] = "not-found",
        [GB_HOLDER_NONE] = "none",
    };
    const gb_holder_record *found = it->body;
    if (found->kind >= GB_HOLDER_KINDS)
        return false;
    value process = INTEGER(it->from->process), key = INTEGER(found->key);
    const char form[] = {(char)(found->form & 0x7f), '\0'};
    store_do(it->capture, "forget_holdings", process, key);
    store_do(
        it->capture, "set_holder", process, key, INTEGER(found->search), TEXT(kinds[found->kind]),
        text_or_nothing(it->texts[0]), text_or_nothing(it->texts[1]), text_or_nothing(it->texts[2]),
        text_or_nothing(form), INTEGER(found->age), INTEGER(found->items), INTEGER(found->tensors),
        nonzero((int64_t)found->bound), nonzero(row_of(it, found->grad_site)),
        INTEGER(found->has_graphs), INTEGER(found->has_fixed_items), INTEGER(found->is_library),
        INTEGER(found->is_in_call), INTEGER(found->is_differentiated), INTEGER(found->is_variable));
    it->state->additions++;
    return true;
}

bool on_holding(const event *it)
{
    const gb_holding_record *kept = it->body;
    if (!is_known_site(it, kept->site))
        return false;
    store_do(it->capture, "set_holding", INTEGER(it->from->process), INTEGER(kept->holder),
             INTEGER(row_of(it, kept->site)), INTEGER(kept->tensors), INTEGER(kept->nodes),
             INTEGER(kept->bytes), INTEGER(kept->own_bytes), INTEGER(kept->all_nodes),
             INTEGER(kept->all_bytes));
    return true;
}

bool on_store(const event *it)
{
    const gb_store_record *seen = it->body;
    if (!is_known_site(it, seen->site))
        return false;
    store_do(it->capture, "set_store", INTEGER(it->from->process), INTEGER(seen->holder),
             INTEGER(row_of(it, seen->site)), INTEGER(seen->count), TEXT(it->texts[0]),
             INTEGER(seen->is_before_backward), INTEGER(seen->is_only_reference),
             INTEGER(seen->also_stores_others));
    return true;
}
