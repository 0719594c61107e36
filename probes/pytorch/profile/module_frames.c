#include "probes/pytorch/profile/module_frames.h"

#include <string.h>

#include "probes/cpython/objects.h"
#include "probes/pytorch/profile/module_calls.h"
#include "probes/stacks/python_frames.h"

#define MODULE_CALL "_wrapped_call_impl"

enum {
    MOST_FRAMES = 512
};

static bool is_text(py_object *object, const char *text)
{
    const char *own = py_text(object);
    return own != NULL && strcmp(own, text) == 0;
}

static void note(stack_modules *found, py_object *self, bool is_call)
{
    if (!is_module(self))
        return;
    found->outermost = self;
    if (is_call && found->innermost_called == NULL)
        found->innermost_called = self;
}

/* Asking a frame for its variables would keep them all alive, so its first slot is read. */
static py_object *self_of(const gb_frame_layout *layout, uintptr_t frame, py_object *code)
{
    if (py_integer(py_get(code, "co_argcount")) == 0 ||
        !is_text(py_at(py_get(code, "co_varnames"), 0), "self"))
        return NULL;
    py_object *self =
        (py_object *)(gb_word_at(frame, layout->localsplus) & ~(uintptr_t)GB_REFERENCE_TAGS);
    return py_is(self, "cell") ? py_get(self, "cell_contents") : self;
}

static stack_modules read_frames(const gb_frame_layout *layout)
{
    stack_modules found = {0};
    uintptr_t frame = gb_top_frame(layout, py_thread_state());
    for (int depth = 0; frame != 0 && depth < MOST_FRAMES; depth++) {
        py_object *code = gb_frame_code(layout, frame);
        py_object *self = py_is(code, "code") ? self_of(layout, frame, code) : NULL;
        note(&found, self, self != NULL && is_text(py_get(code, "co_name"), MODULE_CALL));
        frame = gb_word_at(frame, layout->previous);
    }
    return found;
}

/* The variables of a module's call live until it returns in any case. */
static stack_modules ask_frames(void)
{
    stack_modules found = {0};
    for (py_object *frame = py_top_frame(); frame != NULL; frame = py_outer_frame(frame))
        if (strcmp(py_frame_function(frame), MODULE_CALL) == 0)
            note(&found, py_local(frame, "self"), true);
    return found;
}

stack_modules modules_on_stack(void)
{
    if (py_top_frame() != NULL)
        gb_python_layout_load(py_thread_state());
    return gb_python_layout() != NULL ? read_frames(gb_python_layout()) : ask_frames();
}
