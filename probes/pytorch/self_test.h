/* Tries the hooks on this build of PyTorch in another process, before they touch the job. The
 * result is remembered in the user's cache folder, by the builds of PyTorch and of this library. */
#ifndef GB_PYTORCH_SELF_TEST_H
#define GB_PYTORCH_SELF_TEST_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SELF_TEST_AGREED =
        40, /* exit statuses, as in self_test.py. No other program ends so by chance. */
    SELF_TEST_DISAGREED = 41,
};

typedef enum self_test_count {
    SELF_TEST_LIVE,
    SELF_TEST_BYTES, /* that the live nodes have saved */
    SELF_TEST_BACKPROPAGATED,
} self_test_count;

/* For the trial. It is exported. */
uint64_t gb_pytorch_count(self_test_count which);

/* Returns NULL if the build is safe to watch, and else why not. Needs the GIL, unless the program
 * `is_native`. */
const char *self_test_failure(bool is_native);

/* Whether this is that other process, with the same build loaded. */
bool self_test_is_this_process(void);

#endif
