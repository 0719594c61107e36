/* The remarks: the lines that every format shows under a finding's title. */
#ifndef REPORT_RENDER_WORDING_REMARKS_H
#define REPORT_RENDER_WORDING_REMARKS_H

#include "report/render/wording/phrases.h"

typedef struct remark {
    const char *label; /* as in "fix"; NULL for a plain fact */
    const char *text;
} remark;

typedef ARRAY(remark) remarks;

/* Returns the finding's counts, costs, cause, related lines, fix and hint, in that order. */
remarks phrase_remarks(phrase_context *words, const finding *found);

/* Returns the title and the remarks as one text, with a line for each. */
const char *phrase_finding(phrase_context *words, const finding *found);

#endif
