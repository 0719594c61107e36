/* Reads what /proc says about other processes. */
#ifndef SRC_PROCESS_PROCESS_H
#define SRC_PROCESS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

#include "probes/spool/format.h"
#include "report/base/memory.h"
#include "report/base/paths.h"

/* Returns the id and start time that identify a process. The identity of a process that is gone, or
 * is a zombie, is never alive. */
gb_process_identity process_identify(int pid);
bool process_is_alive(const gb_process_identity *identity);

/* A way to learn what killed a process that is no child of ours. Zero-initialised, it watches
 * nothing. It passes to a forked child. */
typedef struct process_watch {
    gb_process_identity identity;
    int descriptor;
} process_watch;

process_watch process_begin_watch(const gb_process_identity *identity);

/* Returns the signal that killed the process, or 0 if none did or it is not known. Before Linux
 * 6.15, it is not known once the process has been waited for. */
int process_fatal_signal(const process_watch *watch);

/* Returns the process's resident memory, or 0 if it is not known. */
int64_t process_resident_bytes(int pid);

/* The processor time that the process has used, in clock ticks. */
int64_t process_busy_ticks(int pid);

/* When it started, by CLOCK_REALTIME. */
int64_t process_started_at_ns(int pid);

/* Its arguments, ending in NULL, and its current folder. They are empty if they are not known. */
char **process_command(int pid, pool *memory);
path_name process_directory(int pid);

/* Returns /proc/PID/NAME with a NUL added, for the caller to free. It is empty if unreadable. */
char *process_file(int pid, const char *name, size_t *size);

#endif
