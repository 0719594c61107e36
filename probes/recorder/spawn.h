/* Starts a collector for a job that has no wrapper, unseen by the job. */
#ifndef GB_RECORDER_SPAWN_H
#define GB_RECORDER_SPAWN_H

#include <stdbool.h>

/* Notes where the command is, before the job can change its directory. */
void gb_spawn_prepare(void);

/* Returns once the spool is ready, or with false once standard error has the reason why not.
 * `ticket_entry` is the job's ticket, as NAME=VALUE. The job gets no SIGCHLD, and its wait()
 * finds no child. Unless it `follows` the job, it only makes the spool. Not for two threads at
 * once. */
bool gb_spawn_collector(char *ticket_entry, bool follows);

#endif
