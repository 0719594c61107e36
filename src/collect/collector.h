/* The collector, which moves a job's events from its spool into its capture. The position reached
 * in each stream is committed with the rows, so a collector can be killed at any moment and another
 * can carry on. */
#ifndef SRC_COLLECT_COLLECTOR_H
#define SRC_COLLECT_COLLECTOR_H

#include "report/store/store.h"
#include "src/collect/spool/spool.h"

typedef struct collector collector;

typedef enum progress {
    COLLECT_FAILED,   /* the collector is of no more use, and nothing is lost */
    COLLECT_BEHIND,   /* there is more to read */
    COLLECT_WAITING,  /* all is stored, but more may come */
    COLLECT_COMPLETE, /* the capture is complete, and the spool is gone */
} progress;

/* Starts a collector. `from` must be locked and have a job page, and it and `capture` must outlive
 * the collector. Returns NULL if they do not belong to the same job. */
collector *collector_open(const spool *from, store *capture, problem *trouble);

/* Stores a bounded amount, and completes the capture if nothing more can come. */
progress collector_step(collector *state, problem *trouble);

/* Stores, with the next step, that something of the job went unobserved. */
void collector_doubt(collector *state, const char *message);

/* Stores, with the next step, that --gpu was given and, unless `obstacle` is NULL, why the GPU
 * cannot be watched. */
void collector_note_gpu(collector *state, const char *obstacle);

/* Returns how many births the collector has stored. */
int64_t collector_additions(const collector *state);

/* Takes NULL. */
void collector_close(collector *state);

#endif
