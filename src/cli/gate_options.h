/* The GATE options, which run, report and check share. */
#ifndef SRC_CLI_GATE_OPTIONS_H
#define SRC_CLI_GATE_OPTIONS_H

#include <getopt.h>

#include "report/gate/gate.h"

enum gate_option {
    OPTION_BASELINE = 256, /* above any option that is a letter */
    OPTION_UPDATE,
    OPTION_MAX_GROWTH,
    OPTION_MAX_NODES,
    OPTION_MAX_COMPILES,
    OPTION_MAX_MEMORY,
    OPTION_MAX_MEMORY_GROWTH,
    OPTION_STRICT,
    OPTION_IGNORE,
};

/* Entries for getopt_long's table. */
/* clang-format off */
#define GATE_OPTIONS                                                           \
    {"baseline", required_argument, NULL, OPTION_BASELINE},                   \
    {"update", no_argument, NULL, OPTION_UPDATE},                             \
    {"max-growth", required_argument, NULL, OPTION_MAX_GROWTH},               \
    {"max-nodes", required_argument, NULL, OPTION_MAX_NODES},                 \
    {"max-compiles", required_argument, NULL, OPTION_MAX_COMPILES},           \
    {"max-memory", required_argument, NULL, OPTION_MAX_MEMORY},               \
    {"max-memory-growth", required_argument, NULL, OPTION_MAX_MEMORY_GROWTH}, \
    {"strict", no_argument, NULL, OPTION_STRICT},                             \
    {"ignore", required_argument, NULL, OPTION_IGNORE}
/* clang-format on */

#define GATE_HELP                                                                            \
    "GATE:\n"                                                                                \
    "  --baseline FILE       fail if the largest graph is larger than FILE says\n"           \
    "  --update              write FILE from this capture instead (check and run --check)\n" \
    "  --max-growth PERCENT  allow it to be this much larger (default: 0)\n"                 \
    "  --max-nodes N         fail if the largest graph has more than N nodes\n"              \
    "  --max-compiles N      fail if a process compiles or traces more than N times\n"       \
    "  --max-memory SIZE     fail if tensors ever take more than SIZE, as in 70MB or 2GiB\n" \
    "  --max-memory-growth PERCENT\n"                                                        \
    "                        fail if their peak is this much above the baseline's\n"         \
    "  --strict              fail on any addition after a graph's first run\n"               \
    "  --ignore FILE         suppress the findings that FILE's patterns name\n"

/* The options as they were given. Zero-initialised, there are none. */
typedef struct gate_request {
    const char *baseline;
    const char *max_growth;
    const char *max_nodes;
    const char *max_compiles;
    const char *max_memory;
    const char *max_memory_growth;
    const char *ignore;
    bool updates;
    bool is_strict;
    bool is_given;
} gate_request;

/* Takes what getopt_long has just returned, if it is one of these options. */
bool gate_take_option(gate_request *asked, int code);

/* Drops --update in every rank but the first, so that ranks do not race to write one baseline. */
void gate_leave_update_to_rank_0(gate_request *asked);

/* Checks the options and reads their files. Free `rules` even after a failure. */
bool gate_load(gate *rules, const gate_request *asked, problem *trouble);

/* Writes the baseline if that was asked for, and returns the gate's exit status, or
 * `failure_status` if it could not be written. */
int gate_conclude(const gate_request *asked, const report *result, int failure_status);

/* Reads a whole number. Returns false for anything else. */
bool parse_count(const char *text, int64_t *count);

#endif
