/* A claim reserves a capture's name and spool for a new job. Nothing that is already there changes
 * until the claim is published, so a command that fails to start costs the user nothing. */
#ifndef SRC_LAUNCH_CLAIM_H
#define SRC_LAUNCH_CLAIM_H

#include "probes/spool/job_config.h"
#include "report/base/paths.h"
#include "src/collect/spool/spool.h"

typedef struct claim {
    const char *capture;
    spool events;    /* locked, with a job page */
    path_name draft; /* the new capture until it is published; empty if none is needed */
} claim;

typedef enum claim_outcome {
    CLAIM_REFUSED,
    CLAIM_NO_ROOM, /* the disk is full; any earlier capture has been moved to CAPTURE.old */
    CLAIM_GRANTED,
    CLAIM_SHARED, /* the same job already has a collector, and `taken` holds nothing */
} claim_outcome;

/* Claims the capture that `config` names. `config` must outlive the claim. `command` and
 * `directory` describe the job, which is not over while the process `worker` lives. */
claim_outcome claim_capture(claim *taken, const gb_job_config *config, char *const *command,
                            const char *directory, int worker, problem *trouble);

/* Stores a reason why the new capture can never be clean. */
bool claim_doubt(const claim *taken, const char *code, const char *message, problem *trouble);

/* Moves an earlier capture to CAPTURE.old, and the new one into its place. */
bool claim_publish(claim *taken, problem *trouble);

void claim_abandon(claim *taken);

#endif
