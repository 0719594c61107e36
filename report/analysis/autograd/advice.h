/* Says how an autograd graph is being kept, and what to do about it. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_ADVICE_H
#define REPORT_ANALYSIS_AUTOGRAD_ADVICE_H

#include "report/analysis/autograd/sites.h"

/* Sets `cause` and `fix`, and needs `ops`. `has_backward` is whether a backward pass has been
 * through any of what is kept. */
void advise_on_kept_graph(finding *found, const autograd_site *retainer, const period *growth,
                          bool has_backward);

#endif
