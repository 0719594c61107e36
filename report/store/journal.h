/* Guards the files that SQLite keeps beside a capture, CAPTURE-journal and CAPTURE-wal. SQLite
 * assumes that any file with such a name is its own, applies it to the capture, and deletes it. */
#ifndef REPORT_STORE_JOURNAL_H
#define REPORT_STORE_JOURNAL_H

#include "report/base/problem.h"

/* Fails if something else has one of those names. The capture need not exist. */
bool journal_check(const char *capture, problem *trouble);

/* As rename and unlink, for a capture together with those files. Check the names first. */
bool rename_capture(const char *from, const char *to);
void unlink_capture(const char *capture);

#endif
