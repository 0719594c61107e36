/* Calls a function whenever any Python thread goes from one line to another. Tracing slows Python
 * down, so it is for a few iterations at a time. It never displaces a debugger or a coverage tool.
 * All of it needs the GIL. */
#ifndef GB_HOLDERS_TRACER_H
#define GB_HOLDERS_TRACER_H

#include "probes/cpython/api.h"

/* What has run since the last event. */
typedef struct trace_event {
    py_object *frame; /* NULL if that is in doubt, as when another thread has had the GIL */
    int line;
    bool is_line_done;   /* the frame has moved on, or is returning */
    py_object *finished; /* a frame that is returning, or NULL */
    bool is_outermost;   /* that frame has no caller */
} trace_event;

typedef void trace_listener(const trace_event *event);

/* Returns false if another tracer is at work, or an audit hook has refused. Such hooks may run. */
bool tracer_start(trace_listener *listener);

/* Traces the calling thread too, if it was started since. */
void tracer_join(void);

void tracer_stop(void);

#endif
