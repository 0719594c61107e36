#include "runtime/core/state.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/core/graph.h"

static mf_state *new_state(mf_device *device, const mf_node *node)
{
    mf_state *state = mf_allocate(1, sizeof *state);
    if (state == NULL || !(node->op->traits & MF_GLOBAL))
        return state;
    state->value = node->value;
    state->value.data = device->allocate(device, node->value.count * MF_ELEMENT_SIZE);
    if (state->value.data != NULL)
        return state;
    free(state);
    return NULL;
}

mf_state *mf_state_of(mf_states *states, const mf_node *node)
{
    size_t old_capacity = states->capacity, index = node->state_index;
    mf_state **table = mf_reserve(states->table, &states->capacity, index + 1, sizeof *table);
    if (table == NULL)
        return NULL;
    memset(table + old_capacity, 0, (states->capacity - old_capacity) * sizeof *table);
    states->table = table;
    if (table[index] == NULL)
        table[index] = new_state(states->device, node);
    return table[index];
}

const mf_value *mf_assigned_value(const mf_states *states, const mf_node *node)
{
    if (node->op != &mf_variable_op || node->state_index >= states->capacity)
        return NULL;
    const mf_state *state = states->table[node->state_index];
    return state != NULL && state->is_set ? &state->value : NULL;
}

void mf_states_free(mf_states *states)
{
    for (size_t i = 0; i < states->capacity; i++) {
        if (states->table[i] != NULL)
            states->device->release(states->device, states->table[i]->value.data);
        free(states->table[i]);
    }
    free(states->table);
}
