/* Reads the interpreter's own frames (_PyInterpreterFrame), which is far faster than its API. A
 * thread may read its own without the GIL, because only that thread changes them. */
#ifndef GB_STACKS_PYTHON_FRAMES_H
#define GB_STACKS_PYTHON_FRAMES_H

#include <stdint.h>

#include "probes/cpython/api.h"

enum {
    GB_NO_CFRAME = -1,
    GB_REFERENCE_TAGS = 3, /* since 3.14, the low bits of a frame's references are tags */
};

/* Offsets in bytes. The comments give CPython's names. */
typedef struct gb_frame_layout {
    /* In PyThreadState. Before 3.13 it leads to a _PyCFrame, and not to the frame. */
    int current_frame;
    int cframe_current_frame; /* in _PyCFrame, or GB_NO_CFRAME */

    /* In _PyInterpreterFrame. */
    int previous;
    int code;        /* f_code or f_executable */
    int instruction; /* prev_instr or instr_ptr */
    int localsplus;  /* the variables, and then the value stack */
} gb_frame_layout;

/* Finds this interpreter's layout, and checks it against what the API says of the current stack.
 * Needs the GIL and a running frame. Only the first call does anything. */
void gb_python_layout_load(void *thread_state);

/* NULL before that, before Python 3.11, in a free-threaded build, or if the check failed. */
const gb_frame_layout *gb_python_layout(void);

static inline uintptr_t gb_word_at(uintptr_t address, int offset)
{
    return *(const uintptr_t *)(address + (uintptr_t)offset);
}

/* The thread's innermost frame, or 0. Some frames are the interpreter's own, and have no code. */
static inline uintptr_t gb_top_frame(const gb_frame_layout *layout, void *thread_state)
{
    uintptr_t top = gb_word_at((uintptr_t)thread_state, layout->current_frame);
    if (layout->cframe_current_frame == GB_NO_CFRAME || top == 0)
        return top;
    return gb_word_at(top, layout->cframe_current_frame);
}

/* A borrowed reference. */
static inline py_object *gb_frame_code(const gb_frame_layout *layout, uintptr_t frame)
{
    return (py_object *)(gb_word_at(frame, layout->code) & ~(uintptr_t)GB_REFERENCE_TAGS);
}

/* Returns a key for the thread's stack, or 0 if there is no layout. The key is made of addresses:
 * see python_code.h before you remember anything under it. */
uint64_t gb_python_stack_key(void *thread_state);

/* Likewise, for the stack with its recursion folded. */
uint64_t gb_python_folded_key(void *thread_state);

#endif
