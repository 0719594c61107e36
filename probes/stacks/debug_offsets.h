/* Reads the frame layout from _Py_DebugOffsets, which starts _PyRuntime since Python 3.13. */
#ifndef GB_STACKS_DEBUG_OFFSETS_H
#define GB_STACKS_DEBUG_OFFSETS_H

#include "probes/stacks/python_frames.h"

/* `thread_state` is one of `interpreter`'s. Returns false if `runtime` has no such table. */
bool gb_read_debug_offsets(const uint64_t *runtime, uintptr_t thread_state, uintptr_t interpreter,
                           gb_frame_layout *layout);

#endif
