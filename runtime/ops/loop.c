/* The in-graph loop. Its nodes come in this order, and each belongs to the scope above it:
 *
 *     Scope                       the test
 *         LoopValue...            one for each value that the loop carries
 *         ...
 *         Scope                   the body
 *             ...
 *             NextIteration...    copies, so that values may trade places
 *     While                       runs the two scopes in turn
 *     LoopExit...
 */
#include <stdlib.h>

#include "runtime/core/graph.h"
#include "runtime/plan/plan.h"

enum {
    IS_BODY = 1,     /* a flag of a scope */
    MOST_SCOPES = 64 /* one inside another, since running them recurses */
};

/* A While's inputs are these, and then a triple for each value. */
enum {
    TEST,
    BODY,
    CONDITION,
    TRIPLES
};

enum {
    FIRST,
    CURRENT,
    NEXT,
    TRIPLE
};

static bool infer_scope(const mf_call *call)
{
    int depth = 0;
    for (const mf_node *scope = call->node; scope != NULL; scope = scope->scope)
        depth++;
    if (depth > MOST_SCOPES)
        return mf_fail("loops can be nested only %d deep", MOST_SCOPES / 2);
    return mf_gives_nothing(call);
}

MF_OP(mf_scope_op, "Scope", 0, infer_scope);

uint32_t mf_loop_start(const mf_node *scope)
{
    return scope->attributes.flags == IS_BODY && scope->scope != NULL ? scope->scope->index
                                                                      : scope->index;
}

MF_OP(mf_loop_value_op, "LoopValue", 1, mf_infer_same, .traits = MF_MUTABLE,
      .flat_inputs = MF_INPUT(0));

MF_OP(mf_next_iteration_op, "NextIteration", 1, mf_infer_same, mf_compute_copy,
      .traits = MF_PORTABLE, .shared_input = MF_INPUT(0));

static bool is_well_formed(const mf_node *node)
{
    mf_node *const *inputs = node->inputs;
    bool ok = node->input_count > TRIPLES && (node->input_count - TRIPLES) % TRIPLE == 0 &&
              inputs[TEST]->op == &mf_scope_op && inputs[TEST]->scope == node->scope &&
              inputs[BODY]->op == &mf_scope_op && inputs[BODY]->scope == inputs[TEST];
    for (int i = TRIPLES; ok && i < node->input_count; i += TRIPLE)
        ok = inputs[i + CURRENT]->op == &mf_loop_value_op &&
             inputs[i + CURRENT]->inputs[0] == inputs[i + FIRST];
    return ok;
}

static bool infer_while(const mf_call *call)
{
    if (!is_well_formed(call->node))
        return mf_fail("its inputs are not the parts of a loop");
    for (int i = TRIPLES; i < call->node->input_count; i += TRIPLE) {
        const mf_value *current = call->inputs[i + CURRENT];
        if (!mf_check_form(call->inputs[i + NEXT], "a next value", current->type, current->shape))
            return false;
    }
    return mf_check_form(call->inputs[CONDITION], "the test", MF_INT32, MF_SCALAR) &&
           mf_gives_nothing(call);
}

static bool take_values(const mf_call *call, int from)
{
    for (int i = TRIPLES; i < call->node->input_count; i += TRIPLE)
        if (!mf_copy(call, call->inputs[i + CURRENT], call->inputs[i + from]))
            return false;
    return true;
}

static bool compute_while(const mf_call *call)
{
    const void *condition = call->inputs[CONDITION]->data;
    for (int from = FIRST; take_values(call, from) && mf_run_scope(call, TEST); from = NEXT) {
        int32_t goes_on = 0;
        if (!call->device->download(call->device, &goes_on, condition, sizeof goes_on))
            break;
        if (goes_on == 0)
            return true;
        if (!mf_run_scope(call, BODY))
            break;
    }
    return false;
}

MF_OP(mf_while_op, "While", MF_SOME, infer_while, compute_while,
      .traits = MF_ENDS_LOOP | MF_PORTABLE);

MF_OP(mf_loop_exit_op, "LoopExit", 2, mf_infer_same, mf_compute_copy,
      .traits = MF_ENDS_LOOP | MF_PORTABLE);

static mf_node *enter_scope(mf_graph *graph, uint32_t flags)
{
    mf_node *scope = mf_graph_add(graph, &(mf_recipe){&mf_scope_op, .attributes.flags = flags});
    if (scope != NULL)
        graph->scope = scope;
    return scope;
}

/* Fills `inputs` for the While, and leaves the graph in some scope of the loop. */
static bool build_scopes(mf_node **inputs, mf_node **values, int count, mf_loop_test *test,
                         mf_loop_body *body, void *context)
{
    mf_graph *graph = values[0]->graph;
    mf_node *(*triples)[TRIPLE] = (void *)(inputs + TRIPLES);
    if ((inputs[TEST] = enter_scope(graph, 0)) == NULL)
        return false;
    for (int i = 0; i < count; i++) {
        triples[i][FIRST] = values[i];
        values[i] = mf_graph_add(graph, &(mf_recipe){&mf_loop_value_op, MF_INPUTS(values[i])});
        if ((triples[i][CURRENT] = values[i]) == NULL)
            return false;
    }
    /* The condition passes through a node in the scope, which checks that its input is visible
     * there. */
    inputs[CONDITION] =
        mf_graph_add(graph, &(mf_recipe){&mf_next_iteration_op, MF_INPUTS(test(values, context))});
    if (inputs[CONDITION] == NULL || (inputs[BODY] = enter_scope(graph, IS_BODY)) == NULL)
        return false;
    body(values, context);
    for (int i = 0; i < count; i++)
        triples[i][NEXT] =
            mf_graph_add(graph, &(mf_recipe){&mf_next_iteration_op, MF_INPUTS(values[i])});
    return true;
}

static bool build_loop(mf_node **values, int count, mf_loop_test *test, mf_loop_body *body,
                       void *context)
{
    int input_count = TRIPLES + TRIPLE * count;
    mf_node **inputs = mf_allocate((size_t)input_count, sizeof *inputs);
    if (inputs == NULL)
        return mf_blame("While");
    mf_graph *graph = values[0]->graph;
    mf_node *outside = graph->scope;
    bool ok = build_scopes(inputs, values, count, test, body, context);
    graph->scope = outside;
    mf_node *loop =
        ok ? MF_APPLY(&mf_while_op, .inputs = inputs, .input_count = input_count) : NULL;
    for (int i = 0; ok && i < count; i++) {
        values[i] =
            MF_APPLY(&mf_loop_exit_op, MF_INPUTS(inputs[TRIPLES + TRIPLE * i + CURRENT], loop));
        ok = values[i] != NULL;
    }
    free(inputs);
    return ok;
}

bool mf_while_loop(mf_node **values, int count, mf_loop_test *test, mf_loop_body *body,
                   void *context)
{
    if (values == NULL || count < 1 || count > INT32_MAX / TRIPLE - TRIPLES)
        return mf_fail("While: a loop needs at least one value");
    bool ok = test != NULL && body != NULL;
    if (!ok)
        mf_fail("While: a loop needs a test and a body");
    for (int i = 0; i < count; i++)
        ok &= values[i] != NULL;
    ok = ok && build_loop(values, count, test, body, context);
    for (int i = 0; !ok && i < count; i++)
        values[i] = NULL;
    return ok;
}
