/* The internal command `graphbloat --start-block PID CAPTURE`, which the Python package runs before
 * a block. It makes the spool and the capture, leaves a collector process behind, and prints the
 * capture's whole path. */
#include "src/cli/commands/commands.h"

#include "src/launch/block.h"
#include "src/launch/collector_process.h"
#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

int start_block_main(int argc, char **argv)
{
    static gb_job_config config;
    if (argc != 3) {
        say("%s is for the Python package's own use. See 'graphbloat --help'.", argv[0]);
        return STATUS_BAD_INPUT;
    }
    problem trouble;
    claim taken;
    if (!claim_block(&taken, &config, (int)strtol(argv[1], NULL, 10), argv[2], &trouble))
        return complain(&trouble, STATUS_BAD_INPUT);
    if (!claim_publish(&taken, &trouble)) {
        claim_abandon(&taken);
        return complain(&trouble, STATUS_BAD_INPUT);
    }
    start_collector_process(&taken, NULL, NULL);
    return fputs(config.capture, stdout) < 0 ? STATUS_BAD_INPUT : STATUS_PASS;
}
