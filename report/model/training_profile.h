/* The part of a report that says where a step's time and memory go: by the parts of a step, by
 * module and by call stack. */
#ifndef REPORT_MODEL_TRAINING_PROFILE_H
#define REPORT_MODEL_TRAINING_PROFILE_H

#include "report/model/profile.h"

typedef enum step_part {
    PART_DATA,
    PART_FORWARD,
    PART_BACKWARD,
    PART_OPTIMIZER,
    PART_OTHER,
    STEP_PARTS
} step_part;

/* A step ends with a backward pass or, in a job that has none, is a call of an outermost module. */
typedef struct step_totals {
    int64_t count;
    int64_t time_ns[STEP_PARTS];
    int64_t gpu_ns[STEP_PARTS]; /* of the work that was launched in each part */
} step_totals;

/* How one part's time for a step has changed. Both are 0 unless it is much slower at the end. */
typedef struct slowdown {
    int64_t early_ns;
    int64_t late_ns;
} slowdown;

/* A module, or a name scope of a graph. Its figures include its children's, and all but
 * `peak_bytes` are totals over `steps_measured`. */
typedef struct module_profile {
    const char *model; /* the outermost module, or "" for a name scope */
    const char *path;
    const char *class; /* NULL for a name scope */
    int depth;
    int64_t nodes;
    int64_t saved_bytes;
    int64_t peak_bytes;
    int64_t forward_ns;
    int64_t backward_ns;
    int64_t repeats; /* how many of the siblings that follow it are like it */
    bool is_repeat;  /* it is one of those, or inside one */
} module_profile;

typedef struct line_bytes {
    const frame *location;
    int64_t bytes;
} line_bytes;

typedef enum stack_weight {
    WEIGHT_TIME,
    WEIGHT_NODES,
    WEIGHT_SAVED_BYTES,
    WEIGHT_PEAK_BYTES,
    STACK_WEIGHTS
} stack_weight;

typedef struct stack_profile {
    frames stack;   /* innermost first */
    const char *op; /* that ran there, or NULL */
    int64_t weights[STACK_WEIGHTS];
} stack_profile;

typedef struct training_profile {
    step_totals steps;
    slowdown slowdowns[STEP_PARTS];
    ARRAY(module_profile) modules; /* each before its children, and the largest model first */
    int64_t steps_measured;        /* at least 1. Less than all, if the job was killed. */
    bool has_module_times;
    ARRAY(line_bytes) lines_at_peak; /* the largest first */
    int64_t peak_bytes;

    /* The series are by step, not by time. They are of one thread, and of one process. */
    series_list parts;
    int64_t steps_charted;
    series_list tensor_bytes;
    int64_t steps_sampled;

    ARRAY(stack_profile) stacks; /* only at DEPTH_RUNS */
} training_profile;

/* "data", "forward" and so on. */
const char *step_part_name(step_part part);

int64_t sum_of_parts(const int64_t parts[STEP_PARTS]);

/* Returns a module's total as a mean for one step. */
double per_step(const training_profile *training, int64_t total);

void training_profile_free(training_profile *training);

#endif
