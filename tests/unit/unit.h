/* Lets a test register itself. Each file is a suite, which CK_RUN_SUITE can pick by its name. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <check.h>

#include "report/base/memory.h"
#include "report/base/paths.h"

void register_test(const TTest *test, int variants);

/* A path that is this test's alone, and is deleted in the end. */
path_name scratch_path(const char *name);

/* A test that runs once for each `_i` below `variants`. */
#define TEST_TIMES(name, variants)                                   \
    static void name(int _i);                                        \
    __attribute__((constructor)) static void register_##name(void)   \
    {                                                                \
        static const TTest test = {#name, name, __FILE__, __LINE__}; \
        register_test(&test, (int)(variants));                       \
    }                                                                \
    static void name(__attribute__((unused)) int _i)

#define TEST(name) TEST_TIMES(name, 1)
#define TEST_EACH(name, cases) TEST_TIMES(name, COUNT_OF(cases))

#endif
