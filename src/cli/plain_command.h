/* A subcommand that has no options, and at most one argument. */
#ifndef SRC_CLI_PLAIN_COMMAND_H
#define SRC_CLI_PLAIN_COMMAND_H

typedef struct plain_command {
    const char *usage;
    const char *noun;     /* what the argument is, as in "capture" */
    const char *fallback; /* stands in for an argument that is not given */
    int (*act)(const char *argument);
} plain_command;

/* Returns the exit status: that of `act`, unless help was asked for or the usage is wrong. */
int run_plain_command(const plain_command *command, int argc, char **argv);

#endif
