/* Kernels are plain loops, which the compiler vectorises once for each generation of CPU. The
 * dynamic linker picks among the copies. */
#ifndef MF_OPS_CPU_VECTOR_H
#define MF_OPS_CPU_VECTOR_H

#include <math.h>

#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define MF_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

/* glibc has vector forms of these, but declares them only for -ffast-math, which would also give up
 * infinities and NaNs. */
#if __GLIBC_PREREQ(2, 35)
float expf(float) __attribute__((simd("notinbranch")));
float logf(float) __attribute__((simd("notinbranch")));
float tanhf(float) __attribute__((simd("notinbranch")));
#endif
#else
#define MF_VECTORISED
#endif

#endif
