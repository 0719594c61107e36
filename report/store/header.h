/* Judges a file by its first hundred bytes, which gives better reasons than SQLite does. */
#ifndef REPORT_STORE_HEADER_H
#define REPORT_STORE_HEADER_H

#include "report/base/problem.h"

#define CAPTURE_APPLICATION_ID 0x67626c74 /* "gblt" */
#define CAPTURE_VERSION 3

/* Whether `path` is a capture that this version can open. Closing a file drops the process's
 * locks on it, so do not call it during a transaction. */
bool header_check(const char *path, problem *trouble);

#endif
