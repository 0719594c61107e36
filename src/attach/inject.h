/* Has a running Python process run a script, the next time that its main thread runs Python. */
#ifndef SRC_ATTACH_INJECT_H
#define SRC_ATTACH_INJECT_H

#include "report/base/problem.h"

/* Returns false, with the cause and what to do, if the process is not one that we may attach to. */
bool check_attachable(int pid, problem *trouble);

/* `script` is one line with no double quote or backslash. It is also written to `path`, which must
 * stay until the process has run it. */
bool inject(int pid, const char *script, const char *path, problem *trouble);

#endif
