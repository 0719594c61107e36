#include "src/launch/block.h"

#include "probes/spool/phase.h"

bool claim_block(claim *taken, gb_job_config *config, int pid, const char *name, problem *trouble)
{
    *config = (gb_job_config){.owner = pid, .started_ns = gb_now_ns(), .is_block = true};
    name = name != NULL ? name : GB_DEFAULT_CAPTURE;
    if (!gb_expand_name(name, pid, config->capture))
        return fail(trouble, "cannot use the capture's name: it is too long");
    pool memory = {0};
    claim_outcome outcome = claim_capture(taken, config, process_command(pid, &memory),
                                          process_directory(pid).text, pid, trouble);
    pool_free(&memory);
    return outcome == CLAIM_GRANTED;
}
