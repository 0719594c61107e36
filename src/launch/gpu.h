/* Arranges for the CUDA driver to call the probe, under --gpu. */
#ifndef SRC_LAUNCH_GPU_H
#define SRC_LAUNCH_GPU_H

#include "report/base/problem.h"

/* Returns false, with the cause, if no GPU can be watched. `probe` is the path of
 * libgraphbloat.so. */
bool gpu_can_be_watched(const char *probe, problem *obstacle);

#endif
