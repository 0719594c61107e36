/* For --profile-ops: keeps each thread's open ops on a stack, and adds up their self times. An op
 * in backward is charged to the line and the module that made its node. */
#ifndef GB_PYTORCH_PROFILE_OP_TIMER_H
#define GB_PYTORCH_PROFILE_OP_TIMER_H

#include "probes/pytorch/profile/costs.h"

/* `locate` returns the place of the calling thread, and is never called in backward. Returns false
 * if threads cannot be followed to their ends. */
bool op_timer_open(cost *(*locate)(void));

/* `token` is any address that names the op. Ending does nothing if the token is not known. */
void op_begin(const void *token, const char *name);
void op_end(const void *token);

/* These are also ended by op_end. Their self time is Python's, and the engine's. */
void op_begin_module(const void *token, const module_name *module);
void op_begin_pass(const void *token, cost *place);

/* The engine is about to evaluate a node that was made at `place`. */
void op_note_node(cost *place);

#endif
