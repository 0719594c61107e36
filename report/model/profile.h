/* The part of a report that says where a job's units and time went, whatever its verdict. A unit is
 * what a runtime builds: a node, a trace, a compile or an autograd node. */
#ifndef REPORT_MODEL_PROFILE_H
#define REPORT_MODEL_PROFILE_H

#include <stdbool.h>

#include "report/model/frame.h"

enum {
    TIMELINE_POINTS = 300,
    HISTOGRAM_BINS = 48, /* bin N counts the runs that took from 2^N to 2^(N+1) nanoseconds */
    MOST_SAMPLES = 100 * 1000,
};

/* Returns how many of `count` things each sample must stand for, to keep within MOST_SAMPLES. */
static inline int64_t one_in(int64_t count)
{
    return count > 0 ? (count - 1) / MOST_SAMPLES + 1 : 1;
}

typedef struct op_time {
    int64_t calls;
    int64_t time_ns;
} op_time;

typedef struct line_profile {
    const frame *location;
    int64_t added;
    int64_t bytes;
    op_time executed; /* by the nodes that it added */
    int64_t runs;     /* of the signatures that first ran here */
    int64_t run_ns;
} line_profile;

typedef struct op_profile {
    const char *op;
    int64_t added;
    op_time executed;
} op_profile;

/* The runs with the same fetches at the same line. All of a line's barely used signatures share one
 * row. */
typedef struct signature_profile {
    const char *label;
    const frame *location;
    int64_t runs;
    int64_t prepare_ns;
    int64_t total_ns;
    int64_t median_ns;
    int64_t p99_ns;
    int64_t gpu_ns; /* for how long a GPU was busy with what these runs launched */
} signature_profile;

typedef struct process_profile {
    int64_t pid;
    int64_t rank;
    const char *command;
    int64_t added;
    int64_t runs;
    int64_t run_ns;
    int64_t peak_resident_bytes;
    int64_t dropped_events;
} process_profile;

/* A curve of a chart. It holds the highest value in each equal slice of the timeline, so that
 * spikes survive, or UNKNOWN. */
typedef struct series {
    const char *label; /* either may be NULL */
    const frame *location;
    int64_t values[TIMELINE_POINTS];
} series;

typedef ARRAY(series) series_list;

typedef struct timeline {
    const char *subject; /* in a merged report, the capture that is charted; else NULL */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t first_run_ns;
    series_list live; /* by line, taken together at the moment of the slice's highest sum */
    series_list prepare;
    series_list execute; /* these two have the same signatures, in the same order */
    series_list gpu;
    series_list memory;
} timeline;

typedef struct run_sample {
    const char *label;
    int64_t process; /* an index into the profile's processes */
    int64_t thread;
    int64_t begin_ns;
    int64_t prepare_ns;
    int64_t execute_ns;
    int64_t gpu_ns;
    int64_t graph_size;
} run_sample;

typedef struct profile {
    /* Both tables have the largest first. */
    ARRAY(line_profile) lines;
    ARRAY(op_profile) ops;
    bool has_op_times; /* if so, they are sorted by time */

    /* These are filled in only at DEPTH_RUNS, or beside GPU work. */
    ARRAY(signature_profile) signatures;
    ARRAY(process_profile) processes;
    int64_t histogram[HISTOGRAM_BINS];
    timeline over_time;
    ARRAY(run_sample) samples; /* the slowest of every `runs_per_sample` runs */
    int64_t runs_per_sample;
} profile;

#endif
