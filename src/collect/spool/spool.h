/* The spool's folder, from the command's side. */
#ifndef SRC_COLLECT_SPOOL_SPOOL_H
#define SRC_COLLECT_SPOOL_SPOOL_H

#include <limits.h>

#include "probes/spool/format.h"
#include "report/base/memory.h"
#include "report/base/problem.h"
#include "src/process/process.h"

#define SPOOL_WAS_DELETED "the spool was deleted while the job ran"

typedef struct spool {
    char path[PATH_MAX];
    int folder;          /* a descriptor, or -1 */
    bool is_locked;      /* we are its one collector; the lock passes to a forked child */
    bool lacks_room;     /* making it failed, for want of space or of a place that can be written */
    gb_job_page *job;    /* NULL until it has one */
    process_watch first; /* on the job's first process, in the collector that follows the job */
} spool;

typedef ARRAY(char *) file_names;

/* Opens the capture's spool, and locks it unless another process has. With `create`, makes it if
 * there is none. Without, that case is a success in which `folder` is -1. */
bool spool_open(spool *found, const char *capture, bool create, problem *trouble);

/* Gives a locked spool its job page, a copy of `page`. Refuses a folder with other files in it. */
bool spool_begin_job(spool *empty, const gb_job_page *page, problem *trouble);

/* Empties a locked spool, but for a note that a process of this job went unrecorded. If another
 * process of the job begins it after all, that one is missed. The note takes no space. */
void spool_leave_note(const spool *locked, uint64_t started_ns);

/* Whether the job's own processes have ended. Others that they started may still be recording. */
bool spool_job_is_over(const spool *from);

/* Once the job is over: if its owner did not live to say how, notes the signal that killed it. */
void spool_note_death(const spool *from);

bool spool_was_deleted(const spool *from);

/* The names of the stream pages, oldest first, less their suffix. The caller frees them all. */
file_names spool_streams(const spool *from);

/* Maps a file of at least `size` bytes, or returns NULL. */
void *spool_map(const spool *from, const char *name, size_t size, bool is_writable);

/* Deletes a locked spool. The job page stays mapped until spool_close. */
void spool_remove(const spool *locked);
void spool_remove_if_empty(const spool *locked);

void spool_close(spool *from);

#endif
