/* Measures where a PyTorch job's time and memory go: by the parts of a step, by module and by call
 * stack. This is all that the rest of the adapter calls. No verdict rests on it. */
#ifndef GB_PYTORCH_PROFILE_PROFILE_H
#define GB_PYTORCH_PROFILE_PROFILE_H

#include "probes/pytorch/profile/costs.h"
#include "probes/pytorch/profile/models.h"

/* Begins to measure, from nothing. It may let go of the GIL, so hold no lock. */
void profile_open(storage_reader *read_storage);

/* Writes all that is left, and measures no more. Async-signal-safe. */
void profile_close(void);

/* The thread has begun to construct a node. */
void profile_note_construction(void);

/* Returns what to charge for a node that is born at `site`, or NULL. Outside a backward pass it may
 * take the GIL. If it sets `*is_lasting`, the answer holds for that site whenever the thread has
 * the same context. */
cost *profile_locate_birth(gb_site site, bool is_in_pass, bool *is_lasting);
uint64_t profile_context(void);

/* Returns the innermost module that the thread is calling, or NULL. */
const module_name *profile_current_module(void);

/* These four take NULL, and need the node table's lock. */
void profile_note_birth(cost *place, bool is_in_pass);
void profile_count_node(cost *place);
void profile_count_saved(cost *place, const void *storage, uint64_t bytes);
void profile_visit_node(cost *place);

/* For an outermost pass. `token` is any address that names it. */
void profile_begin_pass(const void *token, gb_site site, uint64_t now_ns);
void profile_end_pass(const void *token, bool ends_step, uint64_t now_ns);

#endif
