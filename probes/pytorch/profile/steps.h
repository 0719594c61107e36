/* Divides each thread's time into the parts of a step, from its first data or forward part on, and
 * writes the sums to the spool. The first few hundred steps have a record each. Later ones share.
 */
#ifndef GB_PYTORCH_PROFILE_STEPS_H
#define GB_PYTORCH_PROFILE_STEPS_H

#include "probes/pytorch/profile/costs.h"

/* Returns false if threads cannot be followed to their ends. */
bool steps_open(void);

/* Whether the part would count if the thread entered it now. Whatever runs inside the data part or
 * the backward part belongs to it: a data set's transforms, or a checkpoint's second forward. */
bool step_may_enter(gb_step_part part);

/* `token` is any address that names this stay. The time in it is also added to `place`. Leaving
 * does nothing if the token is not known. */
void step_enter(gb_step_part part, const void *token, cost *place, uint64_t now_ns);
void step_leave(const void *token, uint64_t now_ns);

/* The thread has made a backward pass that ends a step. */
void step_count_pass(void);

/* An op outside any module counts as forward from when it constructs its node until that is born.
 */
void step_note_construction(void);
void step_note_birth(cost *place);

/* Writes all that is left, for every thread. Async-signal-safe. */
void steps_flush(void);

/* Starts again from nothing. */
void steps_reset(bool is_forked_child);

#endif
