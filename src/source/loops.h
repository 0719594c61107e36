/* Finds the innermost loop around a line of source. These scan, and do not parse: any bytes at all
 * give some answer, and code that compiles gives the right one. */
#ifndef SRC_SOURCE_LOOPS_H
#define SRC_SOURCE_LOOPS_H

#include <stdbool.h>

typedef struct loop_location {
    int line; /* 0 if there is no loop */
    bool is_comprehension;
} loop_location;

loop_location python_loop_around(const char *text, int line);
loop_location c_loop_around(const char *text, int line);

#endif
