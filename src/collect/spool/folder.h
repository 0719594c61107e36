/* Chooses and finds a spool's folder. CAPTURE.spool is the folder itself, or a link to it if the
 * capture's file system is not local or GRAPHBLOAT_SPOOL names another place. */
#ifndef SRC_COLLECT_SPOOL_FOLDER_H
#define SRC_COLLECT_SPOOL_FOLDER_H

#include "report/base/paths.h"
#include "src/collect/spool/spool.h"

/* Makes the folder for `wanted->path`, unless another process has just done so. */
bool make_spool_folder(spool *wanted, const char *capture, problem *trouble);

/* Gives the folder's own name, whether or not it exists. Refuses a link that is not ours. */
bool find_spool_folder(const spool *wanted, path_name *folder, problem *trouble);

/* Whether `error`, an errno, is that of a full disk or of a limit like one. */
bool is_lack_of_room(int error);

#endif
