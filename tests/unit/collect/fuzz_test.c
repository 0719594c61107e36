/* Replays the fuzzers' seeds, and all that they have ever found. */
#include <glob.h>

#include "tests/fuzz/targets.h"
#include "tests/unit/unit.h"

enum {
    LONGEST_CASE = 1 << 16
};

static const struct {
    const char *cases;
    fuzz_target *target;
} fuzzers[] = {
    {"tests/fuzz/cases/source/*", fuzz_source},
    {"tests/fuzz/cases/spool/*", fuzz_spool},
    {"tests/fuzz/cases/capture/*", fuzz_capture},
};

TEST_EACH(no_kept_case_breaks_a_promise, fuzzers)
{
    static uint8_t data[LONGEST_CASE];
    glob_t found;
    ck_assert_int_eq(glob(fuzzers[_i].cases, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = checked(fopen(found.gl_pathv[i], "re"));
        fuzzers[_i].target(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
    globfree(&found);
}
