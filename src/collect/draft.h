/* Gives a new capture its name. The capture is written as a draft and renamed once its job has
 * started, so the name always holds a whole capture. Only the holder of the spool's lock may do
 * this. */
#ifndef SRC_COLLECT_DRAFT_H
#define SRC_COLLECT_DRAFT_H

#include <stdint.h>

#include "report/base/paths.h"
#include "report/base/problem.h"

/* Whether `path` is the capture of the job that started at `started_ns`, which identifies a job. */
bool is_capture_of(const char *path, uint64_t started_ns);
path_name draft_name(const char *capture, uint64_t started_ns);

/* Writes the draft of the capture `name`, for the job that `command` and `directory` describe. */
bool write_draft(const char *name, uint64_t started_ns, char *const *command, const char *directory,
                 problem *trouble);

/* Whether a new capture can take this name without losing any file but an earlier CAPTURE.old. */
bool name_is_available(const char *capture, problem *trouble);

/* Moves a capture, if there is one, to CAPTURE.old. */
bool retire_capture(const char *capture, problem *trouble);

/* Retires any earlier capture, and renames the draft to `capture`. */
bool publish_draft(const char *draft, const char *capture, problem *trouble);

#endif
