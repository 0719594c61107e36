/* Tells a site that bloats its graph from one that only builds part of it late. */
#ifndef REPORT_ANALYSIS_NODES_GROWTH_H
#define REPORT_ANALYSIS_NODES_GROWTH_H

#include "report/analysis/facts/history.h"

bool trail_is_growth(const history *past, const trail *path, bool job_has_ended);

#endif
