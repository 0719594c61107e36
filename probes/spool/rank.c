#include "probes/spool/rank.h"

#include <stdatomic.h>

#include "probes/spool/environment.h"

enum {
    NO_NUMBER = -1,
    LARGEST_NUMBER = (1 << 28) - 1
};

static const struct launcher {
    const char *name;
    const char *rank;
    const char *sizes[2]; /* the first that is set counts */
    const char *proof;    /* what must be set too, or NULL */
} launchers[GB_LAUNCHERS] = {
    [GB_TORCHRUN] = {"torchrun", "RANK", {"WORLD_SIZE"}, NULL},
    [GB_OPEN_MPI] = {"open-mpi", "OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_SIZE"}, NULL},
    [GB_PMIX] = {"pmix", "PMIX_RANK", {NULL}, NULL},
    [GB_PMI] = {"pmi", "PMI_RANK", {"PMI_SIZE"}, NULL},
    /* A batch script has a SLURM_PROCID too, but only srun's tasks have a step. */
    [GB_SLURM] = {"slurm",
                  "SLURM_PROCID",
                  {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
                  "SLURM_STEP_ID"},
};

static int64_t number_in(const char *variable)
{
    const char *text = variable != NULL ? gb_variable(variable) : "";
    int64_t number = text[0] != '\0' ? 0 : NO_NUMBER;
    for (; *text != '\0'; text++)
        if (*text < '0' || *text > '9' || (number = 10 * number + *text - '0') > LARGEST_NUMBER)
            return NO_NUMBER;
    return number;
}

static gb_rank rank_from(gb_launcher launcher)
{
    const struct launcher *by = &launchers[launcher];
    int64_t number = number_in(by->rank);
    if (number == NO_NUMBER || (by->proof != NULL && gb_variable(by->proof)[0] == '\0'))
        return (gb_rank){.word = 0};
    int64_t size = number_in(by->sizes[0]);
    if (size == NO_NUMBER)
        size = number_in(by->sizes[1]);
    return (gb_rank){{launcher, (uint64_t)number, size > number ? (uint64_t)size : 0}};
}

/* A rank with no size may only repeat that of the launcher around it, as PMIx's does srun's. */
gb_rank gb_own_rank(void)
{
    gb_rank own = {.word = 0};
    for (gb_launcher next = GB_TORCHRUN; next < GB_LAUNCHERS && own.world_size == 0; next++) {
        gb_rank outer = rank_from(next);
        if (own.word == 0 || (outer.world_size > 0 && outer.number == own.number))
            own = outer;
    }
    return own;
}

const char *gb_launcher_name(unsigned launcher)
{
    return launcher < GB_LAUNCHERS ? launchers[launcher].name : NULL;
}

void gb_rank_register(gb_rank rank, _Atomic uint64_t *list, unsigned capacity)
{
    for (unsigned i = 0; rank.word != 0 && i < capacity; i++) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&list[i], &held, rank.word) || held == rank.word)
            return;
    }
}
