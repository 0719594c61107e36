/* The rules. Each adds its findings to the report, one per line, in any order. */
#ifndef REPORT_ANALYSIS_RULES_H
#define REPORT_ANALYSIS_RULES_H

#include "report/analysis/history.h"
#include "report/analysis/sites.h"

typedef struct evidence {
    store *capture;
    history past;
    site_cache sites;
    bool has_ended; /* the job ran to its own end, so what it was still doing would not stop */
} evidence;

/* `growth` and `late`. */
void find_additions(evidence *known, report *result);

void find_churn(evidence *known, report *result);
void find_session_use(evidence *known, report *result);

#endif
