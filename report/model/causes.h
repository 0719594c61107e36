/* The causes that a probe can name: the code, the sentence and the fix of each.
 * docs/reference/causes.md lists them. A code is public, so it is never renamed or reused. */
#ifndef REPORT_MODEL_CAUSES_H
#define REPORT_MODEL_CAUSES_H

#include <stdbool.h>

#include "report/base/memory.h"

/* One occurrence of a cause, as gb_cause in probes/recorder/recorder.h describes it. A value that
 * the cause lacks is "". */
typedef struct cause {
    const char *code;
    const char *function;
    const char *scope;
    const char *subject;
    const char *detail;
} cause;

/* Returns NULL if the code or the scope is unknown. `memory` owns the sentence. */
const char *cause_sentence(const cause *given, const char *runtime, pool *memory);

/* For a cause whose sentence has no values in it. */
const char *cause_plain_sentence(const char *code);

/* `is_op` is whether the cause is that of an eager op's compile. Returns NULL if `code` is NULL or
 * unknown, or has no particular fix. */
const char *cause_fix(const char *code, const char *runtime, bool is_op);

/* Whether every healthy fold or trial has this cause once. `code` may be NULL. */
bool cause_comes_with_trials(const char *code);

#endif
