#include "probes/stacks/python_frames.h"

#include <stdatomic.h>

#include "probes/base/guest.h"
#include "probes/base/readable.h"
#include "probes/base/strings.h"
#include "probes/spool/format.h"
#include "probes/spool/hash.h"
#include "probes/stacks/debug_offsets.h"
#include "probes/stacks/folding.h"
#include "probes/stacks/python_code.h"

enum {
    /* Python allows 1,000 by default, and every other one may be the interpreter's. */
    MOST_FOLDED_FRAMES = 4096
};

/* For 64-bit release builds of the versions that do not publish their offsets. */
static const struct {
    const char *version;
    gb_frame_layout layout;
} old_layouts[] = {
    {"3.11.", {56, 8, .previous = 48, .code = 32, .instruction = 56, .localsplus = 72}},
    {"3.12.", {56, 0, .previous = 8, .code = 0, .instruction = 56, .localsplus = 72}},
};

static GB_HOT_DATA const gb_frame_layout *_Atomic checked_layout;

static bool find_layout(void *thread_state, gb_frame_layout *layout)
{
    for (size_t i = 0; i < sizeof old_layouts / sizeof *old_layouts; i++)
        if (starts_with(py.Py_GetVersion(), old_layouts[i].version)) {
            *layout = old_layouts[i].layout;
            return true;
        }
    return gb_read_debug_offsets(py._PyRuntime, (uintptr_t)thread_state,
                                 (uintptr_t)py.PyInterpreterState_Get(), layout);
}

/* A code object's bytecode follows its fixed part, whose size is its type's tp_basicsize. */
static uintptr_t bytecode_of(py_object *code)
{
    return (uintptr_t)code + ((const uintptr_t *)py_type_of(code))[py_header_words() + 2];
}

static bool is_same_frame(const gb_frame_layout *layout, uintptr_t raw, py_object *frame)
{
    py_object *code = py_frame_code(frame);
    uintptr_t instruction = bytecode_of(code) + (uintptr_t)py.PyFrame_GetLasti(frame);
    bool is_same =
        gb_frame_code(layout, raw) == code && gb_word_at(raw, layout->instruction) == instruction;
    py.Py_DecRef(code);
    return is_same;
}

static bool is_readable_frame(const gb_frame_layout *layout, uintptr_t raw)
{
    return gb_is_readable(raw) && gb_is_readable(raw + (uintptr_t)layout->localsplus - sizeof raw);
}

/* The top frames must match at once, before any link is followed. Further out, the interpreter
 * has frames of its own between those that it shows. */
static bool agrees_with_api(const gb_frame_layout *layout, void *thread_state)
{
    uintptr_t raw = gb_top_frame(layout, thread_state);
    py_object *frame = py.PyEval_GetFrame();
    if (frame == NULL || !is_readable_frame(layout, raw) || !is_same_frame(layout, raw, frame))
        return false;
    py.Py_IncRef(frame);
    for (; frame != NULL && is_readable_frame(layout, raw); raw = gb_word_at(raw, layout->previous))
        if (is_same_frame(layout, raw, frame)) {
            py_object *back = py_frame_back(frame);
            py.Py_DecRef(frame);
            frame = back;
        }
    py.Py_DecRef(frame);
    return frame == NULL;
}

void gb_python_layout_load(void *thread_state)
{
    static GB_HOT_DATA gb_frame_layout layout;
    static _Atomic bool has_tried;
    GB_KEEP_ERRNO;
    if (!atomic_exchange(&has_tried, true) && py.PyFrame_GetLasti != NULL && !py.is_free_threaded &&
        find_layout(thread_state, &layout) && agrees_with_api(&layout, thread_state) &&
        gb_code_tracking_start())
        checked_layout = &layout;
}

const gb_frame_layout *gb_python_layout(void)
{
    return checked_layout;
}

uint64_t gb_python_stack_key(void *thread_state)
{
    const gb_frame_layout *layout = checked_layout;
    if (layout == NULL)
        return 0;
    /* Twice the depth that a site keeps, since every other frame may be the interpreter's. */
    uint64_t hash = GB_RECORD_PYTHON_FRAME;
    uintptr_t frame = gb_top_frame(layout, thread_state);
    for (int depth = 0; frame != 0 && depth < 2 * GB_MAX_STACK_DEPTH; depth++) {
        hash = gb_hash(hash, gb_code_identity(gb_frame_code(layout, frame)));
        hash = gb_hash(hash, gb_word_at(frame, layout->instruction));
        frame = gb_word_at(frame, layout->previous);
    }
    return gb_key(hash);
}

/* An instruction lies in its code object, so on one stack its address stands for the frame. */
uint64_t gb_python_folded_key(void *thread_state)
{
    const gb_frame_layout *layout = checked_layout;
    if (layout == NULL)
        return 0;
    gb_folding folding;
    gb_folding_begin(&folding);
    uint64_t hash = GB_RECORD_SITE;
    uintptr_t frame = gb_top_frame(layout, thread_state);
    for (int depth = 0; frame != 0 && depth < MOST_FOLDED_FRAMES; depth++) {
        uintptr_t instruction = gb_word_at(frame, layout->instruction);
        if (gb_is_new_frame(&folding, instruction))
            hash = gb_hash(hash, gb_code_identity(gb_frame_code(layout, frame)) * GB_HASH_FACTOR +
                                     instruction);
        frame = gb_word_at(frame, layout->previous);
    }
    return gb_key(hash);
}
