/* The store's state, shared by store.c, which opens the file, and statements.c, which queries
 * it. */
#ifndef REPORT_STORE_CONNECTION_H
#define REPORT_STORE_CONNECTION_H

#include <sqlite3.h>

#include "report/base/map.h"
#include "report/base/memory.h"
#include "report/store/store.h"

typedef struct prepared {
    sqlite3_stmt *statement;
    const char **column_names; /* the string literals by which columns have been asked for */
} prepared;

struct store {
    sqlite3 *database;
    char *path;
    bool is_writing;
    bool has_failed;
    problem failure;
    ARRAY(prepared) statements;
    map statement_by_name; /* by the name's address */
};

/* Takes one of SQLite's statuses, and fails the store if it is an error. */
bool store_succeeded(store *capture, int status);

#endif
