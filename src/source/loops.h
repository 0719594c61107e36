/* Finds the innermost loop around each line of source, in one pass. These scan, and do not parse:
 * any bytes at all give some answer, and code that compiles gives the right one. */
#ifndef SRC_SOURCE_LOOPS_H
#define SRC_SOURCE_LOOPS_H

#include <stdbool.h>

typedef struct loop_location {
    int line; /* 0 if there is no loop */
    bool is_comprehension;
} loop_location;

/* `loops` is zeroed, and has an element for each line of `text`. The first is that of line 1. */
void find_python_loops(const char *text, loop_location *loops);
void find_c_loops(const char *text, loop_location *loops);

#endif
