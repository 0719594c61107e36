/* The table is a run of 64-bit words in sections, each the size of a struct and then offsets in it.
 * Every Python version makes some sections longer, which moves those after them, but has kept their
 * first words. So a section is recognised by those, and not by its position. */
#include "probes/stacks/debug_offsets.h"

#include <string.h>

#define COOKIE "xdebugpy"

enum {
    WORDS_SEARCHED = 256, /* both sections end within 50 in Python 3.15 */
    LARGEST_STRUCT = 4096,
    WORD = sizeof(uint64_t),
};

typedef struct thread_section {
    uint64_t size, prev, next, interp, current_frame;
} thread_section;

typedef struct frame_section {
    uint64_t size, previous, executable, instr_ptr, localsplus;
} frame_section;

/* Whether a section's first `count` offsets are those of different pointers within its struct. */
static bool lists_pointers(const uint64_t *section, int count)
{
    uint64_t size = section[0];
    for (int i = 1; i <= count; i++) {
        if (size > LARGEST_STRUCT || section[i] >= size || section[i] % WORD != 0)
            return false;
        for (int earlier = 1; earlier < i; earlier++)
            if (section[earlier] == section[i])
                return false;
    }
    return true;
}

static bool is_thread_section(const uint64_t *words, uintptr_t thread_state, uintptr_t interpreter)
{
    const thread_section *section = (const thread_section *)words;
    return lists_pointers(words, 4) && section->next == section->prev + WORD &&
           gb_word_at(thread_state, (int)section->interp) == interpreter;
}

/* A frame ends in an array of variables that is declared with one element. */
static bool is_frame_section(const uint64_t *words)
{
    const frame_section *section = (const frame_section *)words;
    return lists_pointers(words, 4) && section->localsplus + WORD == section->size;
}

bool gb_read_debug_offsets(const uint64_t *runtime, uintptr_t thread_state, uintptr_t interpreter,
                           gb_frame_layout *layout)
{
    if (memcmp(runtime, COOKIE, strlen(COOKIE)) != 0)
        return false;
    const thread_section *thread = NULL;
    const frame_section *frame = NULL;
    for (const uint64_t *words = runtime; words < runtime + WORDS_SEARCHED; words++) {
        if (thread == NULL && is_thread_section(words, thread_state, interpreter))
            thread = (const thread_section *)words;
        if (frame == NULL && is_frame_section(words))
            frame = (const frame_section *)words;
    }
    if (thread == NULL || frame == NULL)
        return false;
    *layout = (gb_frame_layout){
        .current_frame = (int)thread->current_frame,
        .cframe_current_frame = GB_NO_CFRAME,
        .previous = (int)frame->previous,
        .code = (int)frame->executable,
        .instruction = (int)frame->instr_ptr,
        .localsplus = (int)frame->localsplus,
    };
    return true;
}
