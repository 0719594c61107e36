/* The command's exit statuses. */
#ifndef SRC_TERMINAL_STATUS_H
#define SRC_TERMINAL_STATUS_H

enum {
    STATUS_PASS = 0,
    STATUS_BLOAT = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_INCONCLUSIVE = 3,

    /* `run` exits as its job did, so it keeps to the statuses that env uses for itself. */
    STATUS_RUN_FAILED = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
};

#endif
