/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#ifndef SRC_CLI_COMMANDS_COMMANDS_H
#define SRC_CLI_COMMANDS_COMMANDS_H

typedef int subcommand(int argc, char **argv);

subcommand run_main;
subcommand attach_main;
subcommand report_main;
subcommand check_main;
subcommand diff_main;
subcommand collect_main;
subcommand doctor_main;
subcommand start_collector_main;
subcommand start_block_main;
subcommand try_libtorch_main;

#endif
