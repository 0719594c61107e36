/* Resolves an address in a module's file to functions and lines, with libdw. */
#ifndef SRC_COLLECT_SYMBOLS_SYMBOLS_H
#define SRC_COLLECT_SYMBOLS_SYMBOLS_H

#include "report/base/table.h"

typedef struct symbol {
    const char *function; /* these two are NULL if unknown */
    const char *file;
    int line;        /* 0 if unknown, */
    uint64_t offset; /* and then this counts from the function, or else from the module */
} symbol;

typedef ARRAY(symbol) symbols;

/* Zero-initialised, it is empty. */
typedef struct symbolizer {
    TABLE(struct open_module) modules;
    pool names;
} symbolizer;

/* Returns at least one symbol for the call that returns to `address`: inlined functions first. A
 * file whose build id has changed since the job ran is not believed. The caller frees `items`. */
symbols symbolize(symbolizer *state, const char *path, const char *build_id, uint64_t address);

void symbolizer_free(symbolizer *state);

#endif
