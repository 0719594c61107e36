/* A job's traces and compiles, arranged for judging. A series is the builds of one piece of code at
 * one site in one process, whichever function objects they were made for. */
#ifndef REPORT_ANALYSIS_RETRACING_BUILDS_H
#define REPORT_ANALYSIS_RETRACING_BUILDS_H

#include "report/analysis/facts/history.h"

typedef struct build {
    int64_t site;
    int64_t code;
    int64_t cache;
    int64_t occasion;
    int64_t held;
    bool is_op;
    bool is_at_limit;
    const char *function;
    const char *change; /* NULL for a function's first */
    const char *cause;

    /* On the process's clock, which ticks at every run and at every build. */
    int64_t moment;
    int64_t last_call;

    int64_t calls;
    int64_t born_ns;
    int64_t build_ns;
    int64_t call_ns;
} build;

/* What one runtime built in one process, in order, less what it built for its own purposes. */
typedef struct build_log {
    const graph_history *graph;
    int64_t end; /* on the same clock */
    ARRAY(build) builds;
} build_log;

typedef ARRAY(const build *) build_list;

typedef struct build_series {
    const build_log *log;
    build_list builds;
} build_series;

typedef struct build_history {
    TABLE(build_log) logs;
    TABLE(build_series) series;
} build_history;

void build_history_load(build_history *all, const history *past, store *capture, pool *strings);
void build_history_free(build_history *all);

bool reached_limit(const build_series *sequence);

/* KIND_GROWTH, KIND_CHURN, or KIND_LATE for a series that is no error. */
finding_kind judge_series(const build_series *sequence, bool job_has_ended);

#endif
