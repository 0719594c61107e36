/* A process's rank among those that a launcher started. Compiled into both the probe and the
 * command. */
#ifndef GB_SPOOL_RANK_H
#define GB_SPOOL_RANK_H

#include <stdbool.h>
#include <stdint.h>

/* One that starts another, as srun does torchrun, comes after it. */
typedef enum gb_launcher {
    GB_NO_LAUNCHER,
    GB_TORCHRUN, /* and all that set RANK in its manner */
    GB_OPEN_MPI,
    GB_PMIX,
    GB_PMI,
    GB_SLURM,
    GB_LAUNCHERS
} gb_launcher;

/* One word, so that it can be stored atomically. All zero for a process with no rank. */
typedef union gb_rank {
    struct {
        uint64_t launcher : 8;
        uint64_t number : 28;
        uint64_t world_size : 28; /* 0 if the launcher does not say */
    };
    uint64_t word;
} gb_rank;

/* As the environment has it now. */
gb_rank gb_own_rank(void);

/* Returns NULL for GB_NO_LAUNCHER, and for what is no launcher at all. */
const char *gb_launcher_name(unsigned launcher);

/* Adds the rank, if it is one, to a list that processes share, unless it is there or the list is
 * full. The first zero ends the list. */
void gb_rank_register(gb_rank rank, _Atomic uint64_t *list, unsigned capacity);

#endif
