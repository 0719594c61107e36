/* Depth first, with a stack on the heap: a graph may be millions of nodes deep. */
#include "probes/pytorch/graph_walk.h"

#include <stdlib.h>

#include "probes/base/index.h"

typedef struct step {
    const torch_node *node; /* NULL above the roots */
    const torch_vector *edges;
    size_t next_edge;
    bool is_needed;
} step;

typedef struct walk {
    word_index outputs;
    word_index finished; /* to one of the two marks */
    step *path;
    size_t depth;
    size_t room;
} walk;

static char needed, not_needed;

static bool descend(walk *state, const torch_node *node, const torch_vector *edges)
{
    if (state->depth == state->room) {
        step *longer = realloc(state->path, (2 * state->room + 64) * sizeof *longer);
        if (longer == NULL)
            return false;
        state->path = longer;
        state->room = 2 * state->room + 64;
    }
    bool is_output =
        state->outputs.count == 0 || index_get(&state->outputs, (uintptr_t)node) != NULL;
    state->path[state->depth++] = (step){node, edges, 0, is_output};
    return true;
}

/* An edge is passed only once its node is finished, so each is met at most twice. */
static bool advance(walk *state, void (*visit)(const torch_node *node))
{
    step *here = &state->path[state->depth - 1];
    if (here->next_edge < torch_edge_count(here->edges)) {
        const torch_node *input = torch_edge_at(here->edges, here->next_edge);
        const char *mark =
            input != NULL ? index_get(&state->finished, (uintptr_t)input) : &not_needed;
        if (mark == NULL)
            return descend(state, input, torch_inputs(input));
        here->is_needed |= mark == &needed;
        here->next_edge++;
        return true;
    }
    state->depth--;
    if (here->node == NULL)
        return true;
    if (here->is_needed)
        visit(here->node);
    return index_put(&state->finished, (uintptr_t)here->node,
                     here->is_needed ? &needed : &not_needed);
}

bool torch_walk_graph(const torch_vector *roots, const torch_vector *outputs,
                      void (*visit)(const torch_node *node))
{
    walk state = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < torch_edge_count(outputs); i++) {
        const torch_node *output = torch_edge_at(outputs, i);
        ok = output == NULL || index_put(&state.outputs, (uintptr_t)output, &needed);
    }
    ok = ok && descend(&state, NULL, roots);
    while (ok && state.depth > 0)
        ok = advance(&state, visit);
    free(state.outputs.slots);
    free(state.finished.slots);
    free(state.path);
    return ok;
}
