/* This process's membership of the job: which spool it writes to, and who collects it. */
#ifndef GB_RECORDER_JOB_H
#define GB_RECORDER_JOB_H

#include "probes/spool/format.h"
#include "probes/spool/job_config.h"

/* Whether the probe was loaded into a running Python, and not at the process's start. */
bool gb_probe_is_late(void);

/* False if the probe was loaded late, or only for the sake of a block: see block.h. */
bool gb_job_exists(void);

/* The program's arguments, ending in NULL. Empty until the constructor has run. */
char *const *gb_job_arguments(void);

const gb_job_config *gb_job_settings(void);

/* Ends this process with status 1, and has the wrapper end the rest of the job. */
__attribute__((noreturn)) void gb_job_stop(void);

/* Has _exit call `finish`, which must be async-signal-safe. There is room for four. */
void gb_job_at_immediate_exit(void (*finish)(void));

/* With room for the name of a file in it. */
typedef char gb_spool_path[PATH_MAX + 64];

/* Writes the path of the spool's folder. */
void gb_job_spool(gb_spool_path path);

/* Adds this process to the job, first starting a collector if the job has none. From then on the
 * collector will miss its stream. Returns false once the user has been told why not. */
bool gb_job_join(void);

/* Returns NULL on failure. */
gb_stream_page *gb_job_create_stream(const char *path);

#endif
