/* Makes the findings for the autograd graphs that have been judged to grow. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_FINDING_H
#define REPORT_ANALYSIS_AUTOGRAD_FINDING_H

#include "report/analysis/autograd/sites.h"

enum {
    MOST_HOPS = 8 /* along sites that name each other, which may go round in a circle */
};

typedef struct retained_group {
    const graph_history *graph;
    const autograd_site *retainer;
    ARRAY(const autograd_site *) held; /* the retainer among them */
    holder_list holders;
    const period *growth;
} retained_group;

/* What becomes one finding. */
typedef struct kept_graph {
    holder *owner; /* NULL if the capture names none */
    ARRAY(const retained_group *) groups;
    rank_set ranks;
} kept_graph;

typedef struct kept_graph_list {
    analysis_context *context;
    tensor_facts *tensors;
    const autograd_sites *sites;
    TABLE(kept_graph) kept; /* by line and path */
} kept_graph_list;

/* Add the longest period first: the first of each finding describes it. */
void kept_graphs_add(kept_graph_list *list, const retained_group *group);

/* Adds the findings to the report, and frees the list. */
void kept_graphs_report(kept_graph_list *list, report *result);

#endif
