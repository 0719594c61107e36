/* The inside of a plan, shared by the files that make, lay out, run and time it. */
#ifndef MF_PLAN_STEP_H
#define MF_PLAN_STEP_H

#include "runtime/core/graph.h"
#include "runtime/plan/plan.h"

typedef struct mf_step mf_step;

struct mf_step {
    mf_call call;      /* first, so that a kernel's argument leads back here */
    mf_kernel *kernel; /* NULL if there is nothing to compute */
    mf_step *next;     /* to run in the same scope */
    bool reads_variable;
    mf_step *first;    /* to run in the scope that this step marks */
    mf_step **sources; /* the steps of its inputs; NULL if it is fed */
    const mf_plan *plan;
    bool is_kept;   /* its value is fetched, or read from another scope */
    size_t readers; /* how many inputs it is the source of */
    mf_value own;   /* the output, unless the session holds that */

    /* A buffer is known by the first step that uses it, which is the `home` of all that do. */
    mf_step *home;
    mf_step *next_free;
    size_t pending;  /* reads of the buffer's present value that are yet to come */
    size_t capacity; /* of the buffer, in bytes */

    char *feed_buffer, *outgrown_buffer;

    mf_kernel *timed_kernel;
    uint64_t calls, time_ns; /* not yet reported */
};

struct mf_plan {
    mf_device *device;
    const gb_graph *watched;
    gb_launches launches;
    mf_step *steps; /* in the order of their nodes' creation */
    size_t step_count;
    mf_step *first;    /* to run outside any loop */
    mf_step **sources; /* of all the steps */
    mf_value **inputs; /* likewise */
    mf_step **ends;    /* the feeds' steps, then the fetches' */
    int feed_count, fetch_count;
    bool has_loop;

    bool is_laid_out; /* for the shapes that the feeds now have */
    char *arena;      /* all the buffers but the feeds' */
    size_t arena_capacity;
    size_t value_bytes;

    bool is_timed;
    uint64_t next_report_ns;
    mf_plan *next_timed, **timed_link; /* in the list of all timed plans */
};

static inline bool mf_is_fed(const mf_step *step)
{
    return step->sources == NULL;
}

/* Infers every shape from those of the feeds, and gives each step a buffer. */
bool mf_lay_out(mf_plan *plan);

/* Makes every kernel of the plan keep its time. */
void mf_start_timing(mf_plan *plan);
void mf_stop_timing(mf_plan *plan);
void mf_report_times_if_due(mf_plan *plan);

#endif
