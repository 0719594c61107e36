/* What a probe that was loaded after TensorFlow has to learn of it. */
#ifndef GB_TENSORFLOW_LATE_START_H
#define GB_TENSORFLOW_LATE_START_H

#include <stdbool.h>

/* Whether the Python code that is asking for a counter's cell is about to time a trace. */
bool tf_is_asking_for_trace_timer(void);

/* Call it when a node is added to a graph whose making was not seen. */
void tf_doubt_unseen_graph(void);

#endif
