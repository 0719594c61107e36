/* Starts programs that the job cannot see as its children, such as a collector. */
#ifndef GB_RECORDER_SPAWN_H
#define GB_RECORDER_SPAWN_H

#include <stdbool.h>

typedef struct gb_command {
    const char *program;
    char *const *words;
    char *const *environment;
    bool is_silent; /* it gets none of the job's descriptors */
} gb_command;

/* Runs the program to its end, with all signals blocked. Returns 0, or why it could not start. */
int gb_spawn_hidden(const gb_command *task, int *wait_status);

/* Notes where the command is, before the job can change its directory. */
void gb_spawn_prepare(void);

/* The path of the graphbloat command. */
const char *gb_command_path(void);

/* Returns once the spool is ready, or with false once standard error has the reason why not.
 * `config_entry` is the job's config, as NAME=VALUE. The job gets no SIGCHLD, and its wait()
 * finds no child. Unless it `follows` the job, it only makes the spool. Not for two threads at
 * once. */
bool gb_spawn_collector(char *config_entry, bool follows);

#endif
