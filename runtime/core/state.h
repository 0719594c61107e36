/* A session's variables, queues and random sequences. */
#ifndef MF_CORE_STATE_H
#define MF_CORE_STATE_H

#include "runtime/core/device.h"

/* Starts as all zeros but for the device. */
typedef struct mf_states {
    mf_device *device;
    mf_state **table; /* by state_index; NULL for a node that has not been used */
    size_t capacity;
} mf_states;

/* The node's state, made on first use, which then stays where it is. NULL if memory ran out. */
mf_state *mf_state_of(mf_states *states, const mf_node *node);

/* Returns the node's value if it is a variable that has been assigned, and else NULL. */
const mf_value *mf_assigned_value(const mf_states *states, const mf_node *node);

void mf_states_free(mf_states *states);

mf_states *mf_session_states(const mf_session *session);

#endif
