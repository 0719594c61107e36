/* Runs the unit tests. */
#include <ftw.h>
#include <unistd.h>

#include "report/base/table.h"
#include "tests/unit/unit.h"

enum {
    PATIENCE_SECONDS = 300
}; /* only to end a hang */

static SRunner *runner;
static TABLE(TCase *) cases;
static char scratch[] = "/tmp/graphbloat-unit-XXXXXX";

static TCase *new_suite(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, PATIENCE_SECONDS);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    if (runner == NULL)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, suite);
    return tests;
}

void register_test(const TTest *test, int variants)
{
    TCase *tests = *table_get(cases, key_text(0, test->file), new_suite(basename(test->file)));
    tcase_add_loop_test(tests, test, 0, variants);
}

path_name scratch_path(const char *name)
{
    path_name path;
    snprintf(path.text, sizeof path.text, "%s/%d-%s", scratch, getpid(), name);
    return path;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *position)
{
    (void)file;
    (void)type;
    (void)position;
    return remove(path);
}

int main(void)
{
    if (mkdtemp(scratch) == NULL)
        return EXIT_FAILURE;
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
