/* The internal command `graphbloat --start-collector PID follow|prepare`. When a job has no
 * wrapper, the probe in process PID runs this at its first event. It makes the spool and the
 * capture for the job that the probe has configured and, with `follow`, starts a collector process.
 */
#include "src/cli/commands/commands.h"

#include <string.h>
#include <unistd.h>

#include "src/launch/collector_process.h"
#include "src/process/process.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

static claim_outcome claim_for(claim *taken, const gb_job_config *config, int requester,
                               problem *trouble)
{
    int first = process_identify(config->owner).pid != 0 ? config->owner : requester;
    pool memory = {0};
    claim_outcome outcome = claim_capture(taken, config, process_command(first, &memory),
                                          process_directory(getpid()).text, requester, trouble);
    pool_free(&memory);
    return outcome;
}

int start_collector_main(int argc, char **argv)
{
    static gb_job_config config;
    if (argc != 3 || !gb_job_config_inherit(&config)) {
        say("%s is for the probe's own use. See 'graphbloat --help'.", argv[0]);
        return STATUS_BAD_INPUT;
    }
    problem trouble;
    claim taken;
    claim_outcome outcome = claim_for(&taken, &config, (int)strtol(argv[1], NULL, 10), &trouble);
    if (outcome == CLAIM_SHARED)
        return STATUS_PASS;
    if (outcome == CLAIM_GRANTED && claim_publish(&taken, &trouble)) {
        if (strcmp(argv[2], "follow") == 0)
            start_collector_process(&taken, NULL, NULL);
        return STATUS_PASS;
    }
    if (outcome == CLAIM_GRANTED)
        claim_abandon(&taken);
    say("not recording: %s", trouble.text);
    return STATUS_BAD_INPUT;
}
