/* What the command knows of each framework: how to recognise its code, and how `doctor` tries it.
 */
#ifndef SRC_RUNTIMES_RUNTIMES_H
#define SRC_RUNTIMES_RUNTIMES_H

#include <stddef.h>

/* A package outside site-packages, as in a source checkout. Users name their own folders after
 * frameworks too, so the folder must also have a file that only the framework has. */
typedef struct checkout {
    const char *folder;
    const char *marker;
} checkout;

typedef struct feature {
    const char *title;
    const char *trial; /* its program in src/doctor/trials.py */
    size_t total;      /* the field of `totals` that the program must raise */
} feature;

/* The patterns are extended globs. Each list ends with an item of zeros. */
typedef struct known_runtime {
    const char *name;
    const char *installed; /* the paths of its Python files */
    const char *library;   /* the name of a library that every process which uses it loads */
    const checkout *checkouts;
    const feature *features;
} known_runtime;

#define INSTALLED "*/@(site|dist)-packages/"

extern const known_runtime known_runtimes[];

#endif
