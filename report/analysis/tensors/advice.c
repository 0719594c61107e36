#include "report/analysis/tensors/advice.h"

#include "probes/spool/holders.h"
#include "report/analysis/tensors/rewrite.h"
#include "report/base/figures.h"
#include "report/base/strings.h"
#include "report/model/causes.h"

enum {
    BYTES_WORTH_A_WORD = 1000 * 1000
};

static const store_seen *store_of(const keeping *how)
{
    return how->owner != NULL && how->owner->stores.count > 0 ? how->owner->stores.items : NULL;
}

static bool is_variable(const keeping *how)
{
    return how->owner != NULL && how->owner->is_variable;
}

static bool stores_form(const keeping *how, gb_tensor_form form)
{
    const store_seen *seen = store_of(how);
    const char *forms = seen != NULL ? seen->form : how->owner != NULL ? how->owner->form : NULL;
    return forms != NULL && strchr(forms, form) != NULL;
}

static const char *code_of(const keeping *how)
{
    static const char *const by_manner[] = {
        [KEPT_ONE_BY_ONE] = "tensor-stored",
        [KEPT_BY_SUMMING] = "graph-accumulated",
        [KEPT_BY_FILLING] = "tensor-filled",
        [KEPT_BY_CARRYING] = "state-carried",
    };
    const holder *owner = how->owner;
    if (owner == NULL || (how->manner != KEPT_ONE_BY_ONE && !holder_is_grad(owner)))
        return by_manner[how->manner];
    if (holder_is_grad(owner))
        return "graph-in-grad";
    if (owner->kind == HOLDER_NONE)
        return "held-outside-python";
    if (owner->kind == HOLDER_HOOKS)
        return "hook-not-removed";
    if (ends_with(owner->item_type, "Error") || ends_with(owner->item_type, "Exception"))
        return "exception-stored";
    if (equals(owner->item_type, "function") || equals(owner->item_type, "functools.partial"))
        return "closure-stored";
    if (!how->has_graphs)
        return stores_form(how, GB_FORM_VIEW) ? "view-stored" : "tensors-piled";
    return "tensor-stored";
}

/* A line that hands the tensors to a library says nothing of which argument is kept. */
static bool stores_by_itself(const finding *found)
{
    const frame *location = found->location;
    if (found->stack.count == 0 || location == found->stack.items)
        return found->stack.count > 0;
    return equals(location[-1].function, "__setattr__") ||
           equals(location[-1].function, "__setitem__");
}

static const char *rewritten_line(const finding *found, const keeping *how, pool *memory)
{
    const store_seen *seen = store_of(how);
    bool is_chain = how->manner != KEPT_ONE_BY_ONE;
    const char *forms = seen != NULL                     ? seen->form
                        : is_chain && how->owner != NULL ? how->owner->form
                                                         : NULL;
    if (forms == NULL || !stores_by_itself(found))
        return NULL;
    return rewrite_store(&(store_line){found->location->source, forms, how->has_graphs, is_chain,
                                       seen != NULL && seen->also_stores_others},
                         memory);
}

/* Detaching the value on the line that makes it would cut the loss off from the parameters. */
static const char *cut_after_backward(const keeping *how, pool *memory)
{
    const char *name = how->owner != NULL ? how->owner->path : NULL;
    if (name == NULL || strchr(name, '<') != NULL || contains(name, "..."))
        return NULL;
    if (equals(how->owner->type, "tuple"))
        return pool_format(
            memory,
            "cut the history at the end of each iteration: %s = tuple(part.detach() for "
            "part in %s)",
            name, name);
    if (!equals(how->owner->type, "Tensor"))
        return NULL;
    return pool_format(memory, "cut the history at the end of each iteration: %s = %s.detach()%s",
                       name, name, how->owner->is_variable ? ".requires_grad_()" : "");
}

static const char *drop_the_graph(const finding *found, const keeping *how, pool *memory)
{
    if (how->manner != KEPT_ONE_BY_ONE && (how->is_on_backward_path || is_variable(how)))
        return cut_after_backward(how, memory);
    const char *line = rewritten_line(found, how, memory);
    if (line == NULL)
        return NULL;
    bool is_number = contains(line, ".item()") && !contains(line, ".detach()");
    return pool_format(memory, "%s %s: %s",
                       is_number && how->manner == KEPT_BY_SUMMING ? "add" : "store",
                       is_number ? "a number" : "it without its graph", line);
}

/* A tensor that is stored before its backward pass may be read back for the loss. */
static const char *spare_the_loss(const char *fix, const finding *found, const keeping *how,
                                  pool *memory)
{
    const store_seen *seen = store_of(how);
    if (how->manner != KEPT_ONE_BY_ONE || seen == NULL || !seen->is_before_backward ||
        !how->is_on_backward_path)
        return fix;
    if (seen->is_only_reference && stores_form(how, GB_FORM_NUMBER))
        return pool_format(memory,
                           "backward needs each of these once, so empty %s after each backward "
                           "pass, or replace its items by their .item()",
                           found->holder.path);
    if (stores_form(how, GB_FORM_NUMBER) && !stores_form(how, GB_FORM_TENSOR))
        return fix;
    return pool_format(
        memory,
        "%s. If you compute gradients through what is stored, leave it, and empty %s "
        "after each backward pass instead",
        fix, found->holder.path);
}

static const char *fix_for_graphs(const char *general, const finding *found, const keeping *how,
                                  pool *memory)
{
    const char *particular = drop_the_graph(found, how, memory);
    const char *fix = particular != NULL ? particular : general;
    if (particular == NULL && stores_form(how, GB_FORM_VIEW) && how->manner == KEPT_ONE_BY_ONE)
        fix = "store its .detach().clone(), since a view keeps the whole of its base";
    if (how->is_differentiated || is_variable(how))
        return spare_the_loss(fix, found, how, memory);
    return pool_format(memory, "%s compute it under torch.no_grad(), or %s",
                       how->may_go_on ? "unless a backward pass was still to come for this graph,"
                                      : "no backward pass needs this graph:",
                       fix);
}

void advise(finding *found, const keeping *how, pool *memory)
{
    const char *code = found->cause_code = code_of(how);
    found->cause = cause_plain_sentence(code);
    found->fix = cause_fix(code, found->runtime, false);
    const char *line = equals(code, "view-stored") ? rewritten_line(found, how, memory) : NULL;
    if (line != NULL)
        found->fix = pool_format(memory, "store a copy: %s", line);
    if (equals(code, "tensor-stored") ||
        (how->manner != KEPT_ONE_BY_ONE && !equals(code, "graph-in-grad")))
        found->fix = fix_for_graphs(found->fix, found, how, memory);
    if (equals(code, "tensor-stored") && how->own_bytes >= BYTES_WORTH_A_WORD &&
        !stores_form(how, GB_FORM_VIEW))
        found->fix = pool_format(memory,
                                 "%s. Without their graphs the tensors would still keep %s: keep "
                                 "only what you need of them",
                                 found->fix, figure_bytes((double)how->own_bytes).text);
}
