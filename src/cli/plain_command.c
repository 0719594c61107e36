#include "src/cli/plain_command.h"

#include <getopt.h>

#include "src/terminal/status.h"
#include "src/terminal/terminal.h"

int run_plain_command(const plain_command *command, int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int code = getopt_long(argc, argv, ":h", options, NULL);
    if (code == 'h')
        return fputs(command->usage, stdout) < 0;
    if (code != -1)
        return complain_of_option(argv[0], code, argv, STATUS_BAD_INPUT);
    if (argc - optind > 1) {
        say("%s takes one %s, and was given %d", argv[0], command->noun, argc - optind);
        return STATUS_BAD_INPUT;
    }
    return command->act(optind < argc ? argv[optind] : command->fallback);
}
