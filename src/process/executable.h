/* Reads a program's file to tell whether the probe can be loaded into it. */
#ifndef SRC_PROCESS_EXECUTABLE_H
#define SRC_PROCESS_EXECUTABLE_H

#include <stdbool.h>

typedef enum linkage {
    LINKAGE_UNKNOWN, /* the file is unreadable, or is not a program in ELF */
    LINKAGE_DYNAMIC,
    LINKAGE_STATIC,  /* position-independent or not */
    LINKAGE_FOREIGN, /* for another machine or word size than the probe */
} linkage;

linkage linkage_of(const char *path);

/* Whether it has TensorFlow, PyTorch or a user of graphbloat.h inside. Reads the whole file. */
bool embeds_a_runtime(const char *path);

#endif
