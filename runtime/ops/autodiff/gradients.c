#include "runtime/ops/autodiff/gradients.h"

#include <stdlib.h>

#include "runtime/core/subgraph.h"
#include "runtime/ops/autodiff/backward.h"

/* All that a loss is computed from. */
typedef struct tape {
    mf_subgraph needed;
    mf_partial *partials; /* by slot, so the loss's is last */
} tape;

static bool open_tape(tape *t, mf_node *loss)
{
    if (!mf_check_type(&loss->value, "the loss", MF_FLOAT32) ||
        !mf_subgraph_add(&t->needed, loss) || !mf_subgraph_complete(&t->needed, 0) ||
        (t->partials = mf_allocate(t->needed.size, sizeof *t->partials)) == NULL)
        return false;
    for (size_t i = 0; i < t->needed.size; i++)
        t->partials[i].node = t->needed.nodes[i];
    return true;
}

static bool flows_to(const tape *t, const mf_node *node, int input)
{
    return node->value.type == MF_FLOAT32 && !(node->op->flat_inputs & MF_INPUT(input)) &&
           t->partials[node->inputs[input]->slot].varies;
}

static bool pass_back(const tape *t, const mf_partial *from)
{
    mf_node *node = from->node;
    size_t size_before = node->graph->size;
    for (int i = 0; i < node->input_count; i++) {
        if (!flows_to(t, node, i))
            continue;
        if (node->op->gradient == NULL)
            return mf_fail("%s has no gradient; cut it off with mf_stop_gradient",
                           mf_label(node).text);
        mf_partial *to = &t->partials[node->inputs[i]->slot];
        mf_node *share = node->op->gradient(node, i, from->gradient);
        to->gradient = to->gradient != NULL ? mf_add(to->gradient, share) : share;
        if (to->gradient == NULL)
            return false;
    }
    for (size_t index = size_before; index < node->graph->size; index++)
        gb_gradient_added(&node->graph->watched, index + 1, node->index + 1);
    return true;
}

/* Gives a gradient to every node on a path from one that varies to the loss. */
static bool differentiate(const tape *t)
{
    size_t size = t->needed.size;
    for (mf_partial *one = t->partials; one < t->partials + size; one++)
        for (int i = 0; i < one->node->input_count; i++)
            one->varies |= flows_to(t, one->node, i);
    mf_partial *last = &t->partials[size - 1];
    if (!last->varies)
        return true;
    last->gradient = mf_spread(mf_scalar(last->node->graph, 1), last->node, MF_ALL_AXES);
    bool ok = last->gradient != NULL;
    for (size_t i = size; ok && i-- > 0;)
        ok = t->partials[i].gradient == NULL || pass_back(t, &t->partials[i]);
    return ok;
}

static bool find_gradients(tape *t, mf_node *loss, mf_node *const *nodes, int count,
                           mf_node **gradients)
{
    if (!open_tape(t, loss))
        return false;
    for (int i = 0; i < count; i++) {
        if (nodes[i]->graph != loss->graph)
            return mf_fail("%s is a node of another graph", mf_label(nodes[i]).text);
        if (mf_subgraph_has(&t->needed, nodes[i]))
            t->partials[nodes[i]->slot].varies = nodes[i]->value.type == MF_FLOAT32;
    }
    if (!differentiate(t))
        return false;
    for (int i = 0; i < count; i++) {
        const mf_node *node = nodes[i];
        if (!mf_subgraph_has(&t->needed, node) ||
            (gradients[i] = t->partials[node->slot].gradient) == NULL)
            return mf_fail("the loss has no gradient for %s", mf_label(node).text);
    }
    return true;
}

bool mf_gradients(mf_node *loss, mf_node *const *nodes, int count, mf_node **gradients)
{
    if (count < 1 || nodes == NULL || gradients == NULL)
        return mf_fail("mf_gradients: it needs a list of nodes, and one for their gradients");
    bool ok = loss != NULL;
    for (int i = 0; i < count; i++)
        ok &= nodes[i] != NULL;
    tape t = {0};
    ok = ok && (find_gradients(&t, loss, nodes, count, gradients) || mf_blame("mf_gradients"));
    for (int i = 0; !ok && i < count; i++)
        gradients[i] = NULL;
    free(t.needed.nodes);
    free(t.partials);
    return ok;
}

mf_partial *mf_variable_gradients(mf_node *loss, int *count)
{
    tape t = {0};
    bool ok = open_tape(&t, loss);
    for (size_t i = 0; ok && i < t.needed.size; i++) {
        const mf_node *node = t.partials[i].node;
        t.partials[i].varies = node->op == &mf_variable_op && node->value.type == MF_FLOAT32;
    }
    ok = ok && differentiate(&t);
    *count = 0;
    for (size_t i = 0; ok && i < t.needed.size; i++)
        if (t.partials[i].node->op == &mf_variable_op && t.partials[i].gradient != NULL)
            t.partials[(*count)++] = t.partials[i];
    free(t.needed.nodes);
    if (ok && (*count > 0 || mf_fail("the loss has a gradient for no variable")))
        return t.partials;
    free(t.partials);
    return NULL;
}
