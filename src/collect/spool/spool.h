/* The command's access to a spool: the folder in which a job's processes write their events, until
 * the collector moves them into the capture. probes/spool/format.h has its layout. */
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
    bool is_locked;      /* this process is its one collector; a forked child inherits the lock */
    bool lacks_room;     /* making it failed, for want of space or of a place that can be written */
    gb_job_page *job;    /* NULL until it has one */
    process_watch first; /* watches the job's first process; set only in the collector process */
} spool;

typedef ARRAY(char *) file_names;

/* Opens the capture's spool, and locks it unless another process has. If there is no spool,
 * `create` makes one. Without `create`, the call then succeeds with `folder` set to -1. */
bool spool_open(spool *found, const char *capture, bool create, problem *trouble);

/* Gives a locked spool its job page, a copy of `page`. Refuses a folder with other files in it. */
bool spool_begin_job(spool *empty, const gb_job_page *page, problem *trouble);

/* Empties a locked spool, and leaves a note that a process of this job went unrecorded. If another
 * process of the job starts the spool after all, the note makes the job inconclusive. The note is
 * an empty file, so it fits on a full disk. */
void spool_leave_note(const spool *locked, uint64_t started_ns);

/* Whether the job's own processes have ended. Others that they started may still be recording. */
bool spool_job_is_over(const spool *from);

/* Records the signal that killed the job's owner, if the owner could not record its own end. Call
 * it once the job is over. */
void spool_note_death(const spool *from);

bool spool_was_deleted(const spool *from);

/* Returns the names of the stream pages, oldest first, without their suffix. The caller frees the
 * names and the list. */
file_names spool_streams(const spool *from);

/* Maps a file of at least `size` bytes, or returns NULL. */
void *spool_map(const spool *from, const char *name, size_t size, bool is_writable);

/* Deletes a locked spool. The job page stays mapped until spool_close. */
void spool_remove(const spool *locked);
void spool_remove_if_empty(const spool *locked);

void spool_close(spool *from);

#endif
