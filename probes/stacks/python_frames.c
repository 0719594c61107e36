#include "probes/stacks/python_frames.h"

#include <stdatomic.h>
#include <string.h>

#include "probes/spool/format.h"
#include "probes/spool/hash.h"

enum {
    DIRECT = -1,
    TAG_BITS = 3, /* 3.14 tags its pointers to code */
};

/* Offsets in bytes, for 64-bit release builds with a GIL. Other builds fail calibration. */
typedef struct layout {
    const char *version;
    int state_to_top;  /* in PyThreadState: the top frame, or the _PyCFrame that has it */
    int cframe_to_top; /* or DIRECT */
    int code;          /* these three are in _PyInterpreterFrame */
    int instruction;
    int previous;
    int bytecode; /* in PyCodeObject */
} layout;

static const layout layouts[] = {
    {"3.11.", 56, 8, 32, 56, 48, 184},
    {"3.12.", 56, 0, 0, 56, 8, 192},
    {"3.13.", 72, DIRECT, 0, 56, 8, 200},
    {"3.14.", 72, DIRECT, 0, 56, 8, 208},
};

static const layout *_Atomic active;

static uintptr_t word_at(uintptr_t address, int offset)
{
    return *(const uintptr_t *)(address + (uintptr_t)offset);
}

static uintptr_t top_frame(const layout *at, void *thread_state)
{
    uintptr_t top = word_at((uintptr_t)thread_state, at->state_to_top);
    return at->cframe_to_top == DIRECT || top == 0 ? top : word_at(top, at->cframe_to_top);
}

static uintptr_t code_of(const layout *at, uintptr_t frame)
{
    return word_at(frame, at->code) & ~(uintptr_t)TAG_BITS;
}

static bool is_same_frame(const layout *at, uintptr_t peeked, py_object *frame)
{
    py_object *code = py_frame_code(frame);
    uintptr_t instruction =
        (uintptr_t)code + (uintptr_t)(at->bytecode + py.PyFrame_GetLasti(frame));
    bool same =
        code_of(at, peeked) == (uintptr_t)code && word_at(peeked, at->instruction) == instruction;
    py.Py_DecRef(code);
    return same;
}

/* The top frames must match at once, before any link is followed. Further out, the interpreter
 * has frames of its own between those that it shows. */
static bool agrees_with_api(const layout *at, void *thread_state)
{
    uintptr_t peeked = top_frame(at, thread_state);
    py_object *frame = py.PyEval_GetFrame();
    if (peeked == 0 || frame == NULL || !is_same_frame(at, peeked, frame))
        return false;
    py.Py_IncRef(frame);
    for (; frame != NULL && peeked != 0; peeked = word_at(peeked, at->previous))
        if (is_same_frame(at, peeked, frame)) {
            py_object *back = py_frame_back(frame);
            py.Py_DecRef(frame);
            frame = back;
        }
    py.Py_DecRef(frame);
    return frame == NULL;
}

void gb_python_layout_load(void *thread_state)
{
    static _Atomic bool has_tried;
    if (atomic_exchange(&has_tried, true))
        return;
    const char *version = py.Py_GetVersion();
    if (py.PyFrame_GetLasti == NULL || py.is_free_threaded)
        return;
    for (const layout *at = layouts; at < layouts + sizeof layouts / sizeof *layouts; at++)
        if (strncmp(version, at->version, strlen(at->version)) == 0 &&
            agrees_with_api(at, thread_state))
            active = at;
}

uint64_t gb_python_stack_key(void *thread_state)
{
    const layout *at = active;
    if (at == NULL)
        return 0;
    /* Twice the depth that a site keeps, since every other frame may be the interpreter's. */
    uint64_t hash = GB_RECORD_PYTHON_FRAME;
    uintptr_t frame = top_frame(at, thread_state);
    for (int depth = 0; frame != 0 && depth < 2 * GB_MAX_STACK_DEPTH; depth++) {
        hash = gb_hash(gb_hash(hash, code_of(at, frame)), word_at(frame, at->instruction));
        frame = word_at(frame, at->previous);
    }
    return gb_key(hash);
}
