/* Gives the rules' findings their order, their ids and their references to each other. */
#ifndef REPORT_ANALYSIS_FINISH_H
#define REPORT_ANALYSIS_FINISH_H

#include "report/analysis/report.h"

void finish_findings(report *result);

#endif
