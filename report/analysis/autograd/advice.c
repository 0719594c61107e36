#include "report/analysis/autograd/advice.h"

#include "report/base/strings.h"

#define NO_BACKWARD "no backward pass needs this graph: compute it under torch.no_grad(), or "

typedef struct advice {
    const char *cause;
    const char *fix;
    const char *fix_with_no_backward;
} advice;

static const advice stored = {
    "the tensor is created here and kept elsewhere, as in a list, and its whole graph with it",
    "where it is stored, store its .item() for a number, or its .detach() for a tensor",
    NO_BACKWARD "store its .item() or .detach()",
};

static const advice summed = {
    "this line joins each iteration's graph to the one before, so none of them is freed",
    "accumulate a value with no graph: .item() for a number, as in total += loss.item(), or "
    ".detach() for a tensor",
    NO_BACKWARD "accumulate its .item() or .detach()",
};

static const advice written = {
    "the tensor that this line fills keeps the graph of every value that was ever put in it",
    "put in the value's .detach()",
    NO_BACKWARD "put in its .detach()",
};

static const advice carried = {
    "the tensor made here is carried into the next iteration, and all its history with it",
    "cut the history where the value is carried over, as in state = state.detach(), or update it "
    "under torch.no_grad()",
    NO_BACKWARD "carry over its .detach()",
};

static bool makes(const finding *found, const char *op)
{
    each (made, found->ops)
        if (starts_with(made->op, op))
            return true;
    return false;
}

static const advice *choose(const finding *found, const autograd_site *retainer,
                            const period *growth, bool has_backward)
{
    if (!period_is_chain(growth))
        return &stored;
    if (period_is_sum(growth) && (makes(found, "CopySlices") || makes(found, "CatBackward") ||
                                  makes(found, "IndexPutBackward")))
        return &written;
    bool is_beside_training = has_backward && retainer->backpropagated == 0;
    return makes(found, "AddBackward") && (period_is_sum(growth) || is_beside_training) ? &summed
                                                                                        : &carried;
}

void advise_on_kept_graph(finding *found, const autograd_site *retainer, const period *growth,
                          bool has_backward)
{
    const advice *chosen = choose(found, retainer, growth, has_backward);
    found->cause = chosen->cause;
    found->fix = has_backward ? chosen->fix : chosen->fix_with_no_backward;
}
