/* Makes sites of Python stacks. A native stack cannot tell two Python lines apart. */
#ifndef GB_STACKS_PYTHON_H
#define GB_STACKS_PYTHON_H

#include "probes/recorder/recorder.h"

/* Returns false if the calling thread is not running Python code. The caller may or may not hold
 * the GIL. It is taken at a new site, and at every site where python_frames.h has no layout. */
bool gb_python_site(gb_site *site);

/* The site of the stack from that frame outwards. The caller holds the GIL. */
struct py_object;
gb_site gb_python_site_of(struct py_object *frame);

/* The same, as it was when the frame was at that line. */
gb_site gb_python_site_at(struct py_object *frame, int line);

/* With `count` frames inside it that Python is not running, innermost first. `frame` may be NULL.
 */
struct gb_python_location;
gb_site gb_python_site_within(struct py_object *frame, const struct gb_python_location *inner,
                              size_t count);

/* One stack can have several such sites, since Python makes a call from another instruction once it
 * has specialised it. This one is the same for the same lines, but always takes the GIL. */
bool gb_python_lines(gb_site *site);

/* A key to remember gb_python_lines's answer under, or 0 if there is none. Takes no GIL. It is
 * the same at every depth of a recursion. A stack gets a new key now and then if the job frees code
 * objects, so bound what you remember. */
uint64_t gb_python_fast_stack_key(void);

#endif
