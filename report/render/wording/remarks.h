/* What is said under a finding's title, in every format. */
#ifndef REPORT_RENDER_WORDING_REMARKS_H
#define REPORT_RENDER_WORDING_REMARKS_H

#include "report/render/wording/phrases.h"

typedef struct remark {
    const char *label; /* as in "fix"; NULL for a plain fact */
    const char *text;
} remark;

typedef ARRAY(remark) remarks;

/* Counts, costs, cause, other lines, fix and hint. */
remarks phrase_remarks(phrase_context *words, const finding *found);

/* The title and the remarks, a line each. */
const char *phrase_finding(phrase_context *words, const finding *found);

#endif
