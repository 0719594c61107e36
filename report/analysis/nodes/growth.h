/* Tells a site that bloats its graph from one that only builds part of it late. */
#ifndef REPORT_ANALYSIS_NODES_GROWTH_H
#define REPORT_ANALYSIS_NODES_GROWTH_H

#include "report/analysis/facts/history.h"

bool additions_are_growth(const history *past, const site_additions *at_site, bool job_has_ended);

#endif
