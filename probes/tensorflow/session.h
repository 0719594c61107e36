/* Our record of a TF_Session, and the recording of its runs. */
#ifndef GB_TENSORFLOW_SESSION_H
#define GB_TENSORFLOW_SESSION_H

#include "probes/tensorflow/graph.h"

typedef struct tf_session {
    tf_graph *graph;
    uint64_t generation; /* of the hooks that saw it made */
    gb_session recorded;
    _Atomic bool is_closed;
} tf_session;

/* Returns NULL for a session that is not watched. */
tf_session *tf_session_find(const TF_Session *real);

/* Call it just before the real run. What the thread has prepared since its last run counts too. */
gb_run tf_run_begin(tf_session *session);

/* Call it just after. Returns the time at which the run ended. */
uint64_t tf_run_stop(gb_run *run);

#endif
