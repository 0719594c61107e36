/* The names by which --gpu reaches a watched process. For both the probe and the command. */
#ifndef GB_SPOOL_GPU_H
#define GB_SPOOL_GPU_H

/* Names a library whose InitializeInjection the driver calls at cuInit. */
#define GB_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

/* Lies beside the probe, where it was built with a CUDA toolkit. */
#define GB_CUPTI_LIBRARY "libgraphbloat-cupti.so"

/* The only CUPTI that it works with. */
#define GB_CUPTI_SONAME "libcupti.so.13"

#endif
