#include "probes/stacks/python.h"

#include "probes/base/guest.h"
#include "probes/base/handles.h"
#include "probes/cpython/api.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/stacks/autograph.h"
#include "probes/stacks/folding.h"
#include "probes/stacks/notebook.h"
#include "probes/stacks/python_code.h"
#include "probes/stacks/python_frames.h"
#include "probes/stacks/python_source.h"
#include "probes/stacks/site.h"

enum {
    CURRENT_LINE = 0
};

/* Returns a new bytes object with the attribute's text as a path would have it, or NULL. */
static py_object *encoded_attribute(py_object *code, const char *name)
{
    py_object *text = code != NULL ? py.PyObject_GetAttrString(code, name) : NULL;
    py_object *bytes = text != NULL ? py.PyUnicode_EncodeFSDefault(text) : NULL;
    py.Py_DecRef(text);
    py.PyErr_Clear();
    return bytes;
}

static const char *text_of(py_object *bytes)
{
    return bytes != NULL ? py.PyBytes_AsString(bytes) : "?";
}

/* `info` may be NULL. All the frames of one code object have one source, which may be long. */
static uint64_t define_source(gb_code_info *info, const char *file, bool is_exec)
{
    if (info != NULL && info->source != 0 && gb_is_defined(info->source))
        return info->source;
    uint64_t source = gb_python_source(file, is_exec);
    if (info != NULL)
        info->source = source;
    return source;
}

static bool record_frame(gb_python_frame_record record, gb_python_location at)
{
    gb_cell_name cell = gb_notebook_cell(at.file);
    if (cell.text[0] != '\0' && record.line > 0)
        return GB_LOG(GB_RECORD_CELL_FRAME, GB_BODY(record), gb_text(cell.text),
                      gb_text(at.function), gb_text(at.file));
    return GB_LOG(GB_RECORD_PYTHON_FRAME, GB_BODY(record), gb_text(at.file), gb_text(at.function));
}

/* Returns the frame's key, or 0 if the spool is full. */
static uint64_t define_frame(gb_python_location at, gb_code_info *info, bool is_outermost)
{
    bool is_exec = !is_outermost && strcmp(at.function, "<module>") == 0;
    uint64_t hash = gb_hash(gb_hash(GB_RECORD_PYTHON_FRAME, (uint64_t)at.line), is_exec);
    gb_python_frame_record record = {
        .key = gb_key(gb_hash_text(gb_hash_text(hash, at.file), at.function)),
        .line = at.line > 0 ? (uint64_t)at.line : 0,
    };
    if (gb_is_defined(record.key))
        return record.key;
    record.source = define_source(info, at.file, is_exec);
    if (!record_frame(record, at))
        return 0;
    gb_mark_defined(record.key);
    return record.key;
}

/* A generated line is in many stacks, and finding its source is slow. The GIL guards the memo. */
static uint64_t define_generated_frame(gb_python_location at)
{
    static gb_handles frames;
    void *generated = (void *)gb_key(gb_hash_text((uint64_t)at.line, at.file));
    uint64_t key = (uintptr_t)gb_handles_get(&frames, generated);
    if (key != 0 && gb_is_defined(key))
        return key;
    PY_SCOPE(scope);
    if (py_scope_open(&scope))
        gb_autograph_map(&at);
    key = define_frame(at, NULL, false);
    gb_handles_put(&frames, generated, (void *)key);
    return key;
}

static uint64_t read_frame(py_object *frame, py_object *code, gb_code_info *info, int line,
                           bool is_outermost)
{
    py_object *file = encoded_attribute(code, "co_filename");
    py_object *function = encoded_attribute(code, "co_name");
    gb_python_location at = {text_of(file), text_of(function),
                             line != CURRENT_LINE ? line : gb_frame_line(frame, info)};
    uint64_t key = gb_autograph_wrote(at.file) ? define_generated_frame(at)
                                               : define_frame(at, info, is_outermost);
    py.Py_DecRef(function);
    py.Py_DecRef(file);
    return key;
}

/* A new stack has most of its frames in common with the last one. */
static uint64_t recall_frame(py_object *frame, py_object *code, gb_code_info *info,
                             bool is_outermost)
{
    uint64_t place = gb_hash_pair((uint64_t)py.PyFrame_GetLasti(frame), is_outermost);
    if (info->last_place == place && info->last_frame != 0 && gb_is_defined(info->last_frame))
        return info->last_frame;
    uint64_t key = read_frame(frame, code, info, CURRENT_LINE, is_outermost);
    info->last_place = place;
    return info->last_frame = key;
}

/* If the stack has a fast key, a code object that cannot be tracked is never freed instead, so that
 * its address keeps its meaning. It holds constants only, and so keeps no graph alive. */
static uint64_t describe_frame(py_object *frame, int line, bool is_outermost, bool has_fast_key)
{
    py_object *code = py_frame_code(frame);
    gb_code_info *info = gb_code_track(code);
    uint64_t key = info != NULL && line == CURRENT_LINE
                       ? recall_frame(frame, code, info, is_outermost)
                       : read_frame(frame, code, info, line, is_outermost);
    if (info != NULL || !has_fast_key)
        py.Py_DecRef(code);
    return key;
}

/* The keys of a stack's frames, innermost first. */
typedef struct frame_list {
    uint64_t keys[GB_MAX_STACK_DEPTH];
    size_t depth;
    gb_folding folding;
    uint64_t hash; /* of the folded stack */
    bool has_gap;  /* the spool had no room for a frame */
} frame_list;

/* Recursion is listed as it is for the first half of the room, which leaves the rest for the loop
 * that called it. */
static void add_frame(frame_list *list, uint64_t key)
{
    bool is_new = gb_is_new_frame(&list->folding, key);
    list->has_gap |= key == 0;
    list->hash = is_new ? gb_hash(list->hash, key) : list->hash;
    if (list->depth < (is_new ? GB_MAX_STACK_DEPTH : GB_MAX_STACK_DEPTH / 2))
        list->keys[list->depth++] = key;
}

/* Adds `frame`, as if it were at `line`, and its callers. */
static void add_frames(frame_list *list, py_object *frame, int line, bool has_fast_key)
{
    py.Py_IncRef(frame);
    for (; frame != NULL && list->depth < GB_MAX_STACK_DEPTH; line = CURRENT_LINE) {
        py_object *back = py_frame_back(frame);
        add_frame(list, describe_frame(frame, line, back == NULL, has_fast_key));
        py.Py_DecRef(frame);
        frame = back;
    }
    py.Py_DecRef(frame);
}

/* If `key` is 0, the stack's lines make the site's key. */
static gb_site define_stack(uint64_t key, const frame_list *list)
{
    key = key != 0 ? key : gb_key(gb_hash(list->hash, GB_RECORD_SITE));
    if (list->has_gap)
        return GB_SITE_UNKNOWN;
    return gb_is_defined(key) ? key : gb_site_define(key, list->keys, list->depth);
}

/* `fast_key` may be 0. Then, or with `by_lines`, the stack's lines make the site's key. */
static gb_site describe_stack(py_object *frame, int line, uint64_t fast_key, bool by_lines)
{
    frame_list list = {0};
    add_frames(&list, frame, line, fast_key != 0);
    return define_stack(by_lines ? 0 : fast_key, &list);
}

gb_site gb_python_site_of(py_object *frame)
{
    return describe_stack(frame, CURRENT_LINE, 0, true);
}

gb_site gb_python_site_at(py_object *frame, int line)
{
    return describe_stack(frame, line, 0, true);
}

gb_site gb_python_site_within(py_object *frame, const gb_python_location *inner, size_t count)
{
    frame_list list = {0};
    for (size_t i = 0; i < count; i++)
        add_frame(&list, define_frame(inner[i], NULL, frame == NULL && i + 1 == count));
    add_frames(&list, frame, CURRENT_LINE, false);
    return define_stack(0, &list);
}

static bool site_under_gil(void *thread_state, bool by_lines, gb_site *site)
{
    int gil = py.PyGILState_Ensure();
    py_object *type, *value, *traceback;
    py.PyErr_Fetch(&type, &value, &traceback);
    py_object *frame = py.PyEval_GetFrame();
    if (frame != NULL) {
        gb_python_layout_load(thread_state);
        *site = describe_stack(frame, CURRENT_LINE, gb_python_stack_key(thread_state), by_lines);
    }
    py.PyErr_Restore(type, value, traceback);
    py.PyGILState_Release(gil);
    return frame != NULL;
}

bool gb_python_site(gb_site *site)
{
    py_support support = py_load();
    *site = GB_SITE_UNKNOWN;
    if (support == PY_TOO_OLD) {
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "call stacks cannot be read in Python before 3.7");
        return true;
    }
    void *thread_state = support == PY_READY ? py_thread_state() : NULL;
    if (thread_state == NULL)
        return false;
    *site = gb_python_stack_key(thread_state);
    return (*site != GB_SITE_UNKNOWN && gb_is_defined(*site)) ||
           site_under_gil(thread_state, false, site);
}

uint64_t gb_python_fast_stack_key(void)
{
    bool has_frames = gb_python_layout() != NULL && !py.Py_IsFinalizing();
    void *thread_state = has_frames ? py.PyGILState_GetThisThreadState() : NULL;
    return gb_likely(thread_state != NULL) ? gb_python_folded_key(thread_state) : 0;
}

bool gb_python_lines(gb_site *site)
{
    void *thread_state = py_thread_state();
    return thread_state != NULL && site_under_gil(thread_state, true, site);
}
