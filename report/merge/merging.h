/* What the steps of a merge share. */
#ifndef REPORT_MERGE_MERGING_H
#define REPORT_MERGE_MERGING_H

#include "report/base/intern.h"
#include "report/merge/merge.h"

/* The ranks of one world size that a capture holds. */
typedef struct captured_ranks {
    const char *capture; /* NULL if there is only the one */
    int64_t began_s;
    int64_t ended_s;
    rank_set ranks;
} captured_ranks;

typedef ARRAY(captured_ranks) ranks_by_capture;

/* A reason, with the parts that gave it. */
typedef struct shared_reason {
    reason said;
    rank_set ranks;
    const char *capture; /* the first of those with no ranks */
    int64_t captures;
} shared_reason;

/* A finding is worded as in the part where it is worst, and has the sums of them all. */
typedef struct shared_finding {
    finding sum;
    int64_t worst;
} shared_finding;

struct merger {
    const gate *rules;
    report whole;
    report first; /* waits until there is a second, so that a report alone stays as it is */
    const char *first_name;
    map jobs; /* those that it has had */
    ranks_by_capture present;
    TABLE(shared_reason) reasons;
    map wordings; /* how many there are of each reason's code */
    TABLE(shared_finding) findings;
    map lines; /* see line_key */
    string_table texts;
    map rows; /* of the profiles' tables: an index plus one */
    int64_t charted_errors;
    int64_t charted_units;

    /* The part at hand. Whoever keeps a pointer into its memory says so. */
    report *part;
    const char *name;
    bool needs_part;
};

/* Equal for the same line in any part, even where each host has its own folder for the code. */
uint64_t line_key(merger *state, const frame *location);

/* The part's ranks, or else its file's name. */
const char *part_label(merger *state);

void merge_findings(merger *state);
void merge_profiles(merger *state);
void finish_findings(merger *state);

/* Adds a reason for each job on the roster that lacks ranks, and warns of ranks that come twice. */
void doubt_missing_ranks(ranks_by_capture *present, report *result);

/* The sum of those that are known. */
static inline int64_t sum_known(int64_t first, int64_t second)
{
    return first == UNKNOWN ? second : second == UNKNOWN ? first : first + second;
}

#endif
