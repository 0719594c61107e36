/* A job's traces and compiles, arranged for judging. A series is the builds of one piece of code at
 * one site in one process, whichever function objects they were made for. */
#ifndef REPORT_ANALYSIS_RETRACING_BUILDS_H
#define REPORT_ANALYSIS_RETRACING_BUILDS_H

#include "report/analysis/facts/history.h"

typedef struct build {
    int64_t position;
    int64_t site;
    int64_t code;
    int64_t cache;
    int64_t occasion;
    int64_t held;
    bool is_op;
    bool is_at_limit;
    bool is_for_one_input; /* a linearization, which holds only at the point where it was made */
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

/* The call that found a piece of code's cache full, so that the runtime would not build it again.
 */
typedef struct limit_hit {
    int64_t site;
    const char
        *cause; /* NULL in a capture that did not record the call: `site` is then a build's */
} limit_hit;

/* What one runtime built in one process, in order, less what it built for its own purposes. */
typedef struct build_log {
    const graph_history *graph;
    int64_t end; /* on the same clock */
    ARRAY(build) builds;
    TABLE(limit_hit) limits; /* by code */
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

/* Whether the series has the last build that the runtime allowed its code. */
bool reached_limit(const build_series *sequence);

/* Returns NULL unless the series' code reached the limit, in this series or another. */
const limit_hit *limit_of(const build_series *sequence);

/* KIND_GROWTH, KIND_CHURN, or KIND_LATE for a series that is no error. */
finding_kind judge_series(const build_series *sequence, bool job_has_ended);

/* Whether the builds look like the start of bloat: there are several, and they are barely used. */
bool may_become_bloat(const build_series *sequence);

#endif
