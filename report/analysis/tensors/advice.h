/* Says why tensors are kept, and what to do about it, with the user's own line where it can. */
#ifndef REPORT_ANALYSIS_TENSORS_ADVICE_H
#define REPORT_ANALYSIS_TENSORS_ADVICE_H

#include "report/analysis/tensors/holders.h"

typedef enum keeping_manner {
    KEPT_ONE_BY_ONE,
    KEPT_BY_SUMMING,
    KEPT_BY_FILLING,
    KEPT_BY_CARRYING,
} keeping_manner;

typedef struct keeping {
    const holder *owner; /* NULL if the capture names none */
    keeping_manner manner;
    bool has_graphs;
    bool is_differentiated;   /* a backward pass has been through some of what is kept */
    bool is_on_backward_path; /* and through the kept tensors themselves */
    bool may_go_on;           /* the job did not end, so such a pass might have been to come */
    double scale;             /* how many times more it held in the end than when it was searched */
    int64_t own_bytes;
    const period *periods; /* of the growing site, by the clock of its growth */
} keeping;

/* Sets `cause`, `cause_code` and `fix`. */
void advise(finding *found, const keeping *how, pool *memory);

#endif
