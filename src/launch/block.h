/* Claims a capture for a block: a part of a running process's life. See probes/recorder/block.h. */
#ifndef SRC_LAUNCH_BLOCK_H
#define SRC_LAUNCH_BLOCK_H

#include "src/launch/claim.h"

/* `name` is expanded, and NULL is the default. Fills in `config`, which must outlive the claim. */
bool claim_block(claim *taken, gb_job_config *config, int pid, const char *name, problem *trouble);

#endif
