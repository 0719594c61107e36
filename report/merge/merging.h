/* The merger's state, which the files of this folder share. */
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

/* A reason why a job is inconclusive, with the parts that gave it. */
typedef struct shared_reason {
    reason said;
    rank_set ranks;
    const char *capture; /* the first of those with no ranks */
    int64_t captures;
} shared_reason;

/* A merged finding. It is worded as in the part where it is worst, and has the sums of all the
 * parts. */
typedef struct shared_finding {
    finding sum;
    int64_t worst;
} shared_finding;

struct merger {
    const gate *rules;
    report whole;
    report first; /* held back until a second comes, so that a single report stays as it is */
    const char *first_name;
    map jobs; /* the jobs that have been added */
    ranks_by_capture present;
    TABLE(shared_reason) reasons;
    map wordings; /* by reason code: how many different messages it has */
    TABLE(shared_finding) findings;
    map lines; /* see line_key */
    string_table texts;
    map rows; /* of the profiles' tables: an index plus one */
    int64_t charted_errors;
    int64_t charted_units;

    /* The part that is being merged. Code that keeps a pointer into its memory sets
     * `needs_part`. */
    report *part;
    const char *name;
    bool needs_part;
};

/* Returns a key that is equal for the same line in any part, even if each host has its own folder
 * for the code. */
uint64_t line_key(merger *state, const frame *location);

/* Returns the current part's ranks as text, or else its file's name. */
const char *part_label(merger *state);

void merge_findings(merger *state);
void merge_profiles(merger *state);
void finish_findings(merger *state);

/* Adds a reason for each job in `present` that lacks ranks, and warns of ranks that come twice. */
void doubt_missing_ranks(ranks_by_capture *present, report *result);

/* Adds two figures, of which either may be UNKNOWN. */
static inline int64_t sum_known(int64_t first, int64_t second)
{
    return first == UNKNOWN ? second : second == UNKNOWN ? first : first + second;
}

#endif
