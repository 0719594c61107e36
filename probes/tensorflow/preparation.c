#include "probes/tensorflow/preparation.h"

#include "probes/spool/phase.h"
#include "probes/tensorflow/api.h"

static GB_THREAD_LOCAL struct {
    unsigned depth;
    uint64_t spent_ns;
} preparation;

uint64_t tf_preparation_take(void)
{
    uint64_t spent_ns = preparation.spent_ns;
    preparation.spent_ns = 0;
    return spent_ns;
}

uint64_t tf_preparation_begin(void)
{
    return preparation.depth++ == 0 ? gb_now_ns() : 0;
}

void tf_preparation_end(const uint64_t *begin_ns)
{
    if (--preparation.depth == 0)
        preparation.spent_ns += gb_now_ns() - *begin_ns;
}

/* Hooks the C++ function `symbol`, whose result fits in a register or is void. */
#define PREPARATION_HOOK(hook, symbol, parameters, arguments) \
    GB_EXPORT void *hook parameters __asm__(symbol);          \
    void *hook parameters                                     \
    {                                                         \
        TF_COUNT_AS_PREPARATION;                              \
        return TF_REAL_NAMED(hook, symbol) arguments;         \
    }

/* TF_Status was renamed TSL_Status in C++, so a function that takes one has two symbols. */
#define SESSION_HOOKS(hook, stem)                                                                  \
    PREPARATION_HOOK(hook, stem "P10TSL_Status", (void *session, void *status), (session, status)) \
    PREPARATION_HOOK(hook##_of_old, stem "P9TF_Status", (void *session, void *status),             \
                     (session, status))

/* Python calls the first before TF_SessionRun; for other callers, TF_SessionRun calls the second.
 */
SESSION_HOOKS(tf_extend_session, "_ZN10tensorflow13ExtendSessionEP10TF_Session")
SESSION_HOOKS(tf_extend_in_run, "_ZN10tensorflow24ExtendSessionGraphHelperEP10TF_Session")

/* DirectSession::CreateExecutors returns an object, whose address only x86-64 passes as a first
 * argument. Where it is not hooked or not exported, planning counts as execution. */
#ifdef __x86_64__
PREPARATION_HOOK(tf_create_executors,
                 "_ZN10tensorflow13DirectSession15CreateExecutorsERKNS_15CallableOptionsEPSt10uniq"
                 "ue_ptrINS0_16ExecutorsAndKeysESt14default_deleteIS5_EEPS4_INS0_12FunctionInfoES6"
                 "_ISA_EEPNS0_12RunStateArgsE",
                 (void *result, void *self, void *options, void *plan, void *functions, void *run),
                 (result, self, options, plan, functions, run))
#endif
