/* Predicts whether the dynamic linker will load the probe into the program that a command runs. */
#ifndef SRC_LAUNCH_PROGRAM_H
#define SRC_LAUNCH_PROGRAM_H

#include "report/base/problem.h"

typedef enum program_view {
    VIEW_WHOLE,
    VIEW_OF_CHILDREN, /* the program is not watched, but has no runtime inside either */
    VIEW_BLIND,       /* it may use a runtime unseen */
} program_view;

/* Finds the program as execvp and the kernel will: through PATH, and behind #! lines. It returns
 * anything but VIEW_WHOLE only when it is certain, and then puts the cause and the remedy in
 * `obstacle`. */
program_view view_of_program(const char *name, problem *obstacle);

#endif
