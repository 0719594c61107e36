/* Carries an error message from library code up to the code that prints it. */
#ifndef REPORT_BASE_PROBLEM_H
#define REPORT_BASE_PROBLEM_H

#include <stdbool.h>

/* One line that names the thing, the cause and, where there is one, the next step. */
typedef struct problem {
    char text[4096 + 512];
} problem;

/* Describes the problem, and returns false. As in printf, %m is the text of errno. */
bool fail(problem *trouble, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
