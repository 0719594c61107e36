/* Guards against what another user may have put at a name that we are about to write to. Linux has
 * such guards, but they can be off, and they know only sticky folders. */
#ifndef REPORT_BASE_FOREIGN_FILE_H
#define REPORT_BASE_FOREIGN_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

#include "report/base/paths.h"
#include "report/base/problem.h"

/* Whether `entry`, the lstat of `path`, lies in a folder that others can write to, and belongs to
 * neither this user, root nor the folder's owner. */
bool is_foreign_file(const char *path, const struct stat *entry);

/* Follows symbolic links, and sets `end` to the name that they lead to, which need not exist. Fails
 * at a link or pipe that is_foreign_file rejects. */
bool follow_links(const char *path, path_name *end, problem *trouble);

#endif
