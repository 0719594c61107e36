/* Recognises the CUDA graphs that XLA builds.
 *
 * XLA cuts one compiled function into many CUDA graphs, and builds each just before its first
 * launch. That looks like churn, but is no doing of the job's. */
#ifndef GB_GPU_CUDA_GRAPHS_XLA_H
#define GB_GPU_CUDA_GRAPHS_XLA_H

#include <stdbool.h>

/* Whether JAX's or TensorFlow's XLA is on this thread's stack. */
bool gb_is_called_by_xla(void);

#endif
