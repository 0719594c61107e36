/* Prints messages for the person at the terminal. */
#ifndef SRC_TERMINAL_TERMINAL_H
#define SRC_TERMINAL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "report/base/problem.h"
#include "report/render/render.h"

bool wants_colour(FILE *stream);

/* Writes one line to standard error, whatever bytes the arguments hold. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the problem, and returns `status`. */
int complain(const problem *trouble, int status);

/* Prints why getopt_long, which returned `code`, rejected an option, and returns `status`. */
int complain_of_option(const char *subcommand, int code, char *const *argv, int status);

#endif
