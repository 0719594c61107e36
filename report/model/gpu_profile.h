/* The part of a report that says what a job's GPUs did. */
#ifndef REPORT_MODEL_GPU_PROFILE_H
#define REPORT_MODEL_GPU_PROFILE_H

#include <stdbool.h>

#include "report/model/frame.h"

/* Sums over pieces of work, whether or not they overlapped. */
typedef struct gpu_load {
    int64_t count;
    int64_t time_ns;
    int64_t bytes;
} gpu_load;

typedef struct gpu_share {
    const char *name;      /* of a kernel, a direction or an op type; NULL for a line */
    const frame *location; /* NULL unless it is a line's */
    gpu_load load;
} gpu_share;

typedef ARRAY(gpu_share) gpu_shares;

typedef struct gpu_sample {
    const char *kind;
    const char *name;
    int64_t process; /* an index into the profile's processes */
    int64_t device;
    int64_t stream;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t bytes;
} gpu_sample;

typedef struct gpu_profile {
    bool was_asked_for;
    const char *problem; /* why some or all of the job's GPU work could not be seen, or NULL */
    int64_t dropped_records;
    bool has_work; /* else all that follows is empty */

    /* The time from the first work to the last, and the time in which any work was running. Both
     * are summed over the processes. */
    int64_t span_ns;
    int64_t busy_ns;

    gpu_load kernels;
    gpu_load copies;
    gpu_load memsets;

    /* Each list has the longest first. The last two cover only work that a runtime tied to its
     * nodes. */
    gpu_shares by_kernel;
    gpu_shares by_direction;
    gpu_shares by_op;
    gpu_shares by_line;

    ARRAY(gpu_sample) samples; /* the longest of every `work_per_sample` */
    int64_t work_per_sample;
} gpu_profile;

#endif
