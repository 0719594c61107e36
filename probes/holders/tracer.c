#include "probes/holders/tracer.h"

#include <link.h>
#include <stddef.h>

#include "probes/loader/modules.h"

enum {
    /* Every version of PyThreadState has its trace and profile functions among these. */
    THREAD_STATE_WORDS = 16,

    TRACE_CALL = 0,
    TRACE_LINE = 2,
    TRACE_RETURN = 3,
};

static trace_listener *listener;
static bool is_refused;
static void *last_thread;
static int last_line; /* that the last thread went on with */

static int on_event(py_object *unused, py_object *frame, int what, py_object *argument);

static int has_code_at(struct dl_phdr_info *module, size_t size, void *thread)
{
    (void)size;
    const uintptr_t *words = thread;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++)
        for (int i = 0; part->p_type == PT_LOAD && part->p_flags & PF_X && i < THREAD_STATE_WORDS;
             i++)
            if (words[i] - module->dlpi_addr - part->p_vaddr < part->p_memsz &&
                words[i] != (uintptr_t)on_event)
                return true;
    return false;
}

/* sys.gettrace() would miss a tracer in C that has no object, and speaks only of one thread. */
static bool has_other_tracer(void *thread)
{
    return gb_modules_visit(has_code_at, thread);
}

static bool is_traced(void *thread)
{
    for (int i = 0; i < THREAD_STATE_WORDS; i++)
        if (((const uintptr_t *)thread)[i] == (uintptr_t)on_event)
            return true;
    return false;
}

static void *first_thread(void)
{
    return py.PyInterpreterState_ThreadHead(py.PyInterpreterState_Get());
}

static bool set_on_every_thread(py_trace_function *function)
{
    for (void *thread = first_thread(); thread != NULL; thread = py.PyThreadState_Next(thread))
        if (has_other_tracer(thread))
            return false;
    if (py.PyEval_SetTraceAllThreads != NULL) {
        py.PyEval_SetTraceAllThreads(function, NULL);
        return true;
    }
    for (void *thread = first_thread(); thread != NULL; thread = py.PyThreadState_Next(thread))
        if (py._PyEval_SetTrace(thread, function, NULL) != 0)
            break;
    py.PyErr_Clear();
    return true;
}

static int on_event(py_object *unused, py_object *frame, int what, py_object *argument)
{
    (void)unused;
    (void)argument;
    if (listener == NULL) {
        py.PyEval_SetTrace(NULL, NULL);
        return 0;
    }
    if (what != TRACE_CALL && what != TRACE_LINE && what != TRACE_RETURN)
        return 0;
    void *thread = py.PyGILState_GetThisThreadState();
    py_object *caller = what != TRACE_LINE ? py_frame_back(frame) : NULL;
    trace_event event = {what == TRACE_CALL ? caller : frame, last_line, what != TRACE_CALL,
                         what == TRACE_RETURN ? frame : NULL,
                         what == TRACE_RETURN && caller == NULL};
    if (thread != last_thread)
        event.frame = NULL;
    last_thread = thread;
    last_line = py.PyFrame_GetLineNumber(what == TRACE_RETURN && caller != NULL ? caller : frame);
    listener(&event);
    py.Py_DecRef(caller);
    return 0;
}

/* Python prints a traceback if it is refused, so the hooks are asked first. */
static bool is_allowed(void)
{
    is_refused = is_refused || py.PySys_Audit("sys.settrace", NULL) != 0;
    py.PyErr_Clear();
    return !is_refused;
}

bool tracer_start(trace_listener *new_listener)
{
    if (py.PyEval_SetTraceAllThreads == NULL && py._PyEval_SetTrace == NULL)
        return false;
    if (listener == NULL && (has_other_tracer(py.PyGILState_GetThisThreadState()) ||
                             !is_allowed() || !set_on_every_thread(on_event)))
        return false;
    listener = new_listener;
    last_thread = py.PyGILState_GetThisThreadState();
    last_line = py.PyFrame_GetLineNumber(py.PyEval_GetFrame());
    return true;
}

void tracer_join(void)
{
    void *thread = py.PyGILState_GetThisThreadState();
    if (listener == NULL || is_traced(thread) || has_other_tracer(thread) || !is_allowed())
        return;
    py.PyEval_SetTrace(on_event, NULL);
    last_thread = NULL;
}

/* If a debugger has come since, each of our threads stops by itself at its next event. */
void tracer_stop(void)
{
    if (listener != NULL && is_allowed())
        set_on_every_thread(NULL);
    listener = NULL;
}
