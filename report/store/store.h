/* A capture: the SQLite file that holds one job. All SQL is in the .sql files of this folder, and
 * is called by name. A store belongs to one thread, and must not cross a fork.
 *
 * The first failure sticks. After it, statements do nothing and queries are empty, so callers need
 * check only store_commit. */
#ifndef REPORT_STORE_STORE_H
#define REPORT_STORE_STORE_H

#include <stddef.h>
#include <stdint.h>

#include "report/base/problem.h"

typedef struct store store;

/* Makes an empty capture in a new file. These two return NULL on failure. */
store *store_create(const char *path, problem *trouble);

/* Fails with the cause if the file is missing, empty, cut short, something else, or too new. */
store *store_open(const char *path, problem *trouble);

/* Whether the file is a capture of any version, whole or not. */
bool store_is_capture(const char *path);

/* Rolls back what is not committed. Takes NULL. */
void store_close(store *capture);

/* Between one of these and store_commit, no other process's changes are seen. */
void store_begin_reading(store *capture);
void store_begin_writing(store *capture);

/* Returns false, having stored nothing, if anything has failed since the store was opened. */
bool store_commit(store *capture, problem *trouble);

/* Reads the whole file, and fails the store if its structure is damaged. */
void store_verify(store *capture);

/* Marks the capture complete. store_digest then gives what is in its job's `digest`. */
void store_seal(store *capture);
int64_t store_digest(store *capture);

/* Makes later commits survive a power cut. Others survive only the death of the process. */
void store_make_durable(store *capture);

typedef struct value {
    enum {
        VALUE_NULL,
        VALUE_INTEGER,
        VALUE_TEXT,
        VALUE_BLOB
    } type;
    int64_t integer;
    const char *text;
} value;

#define NOTHING ((value){VALUE_NULL, 0, NULL})
#define INTEGER(number) ((value){VALUE_INTEGER, (int64_t)(number), NULL})
#define TEXT(string) ((value){VALUE_TEXT, 0, string}) /* NULL for NULL */
#define BLOB(bytes, size) ((value){VALUE_BLOB, (int64_t)(size), (const char *)(bytes)})

/* Returns the number as a value, or SQL's NULL for 0, which is never an id, a line or a
 * position. */
static inline value nonzero(int64_t number)
{
    return number != 0 ? INTEGER(number) : NOTHING;
}

/* Returns the text as a value, or SQL's NULL if the text is NULL or empty. */
static inline value text_or_nothing(const char *text)
{
    return text != NULL && text[0] != '\0' ? TEXT(text) : NOTHING;
}

typedef struct rows {
    store *capture;
    struct sqlite3_stmt *statement;
    int next_column;
    const char **column_names;
} rows;

/* Starts the statement called `name`, a string literal, with the given values. Text must live
 * until the rows are closed. One statement cannot be running twice. */
#define store_query(capture, name, ...) \
    store_start(capture, name, (const value[]){NOTHING, ##__VA_ARGS__} + 1)

/* Runs a statement. Returns the first value that it gives, or else the id of the row it added. */
#define store_do(...) rows_finish(store_query(__VA_ARGS__))

enum {
    ROWS_AT_ONCE = 32
};

/* Runs an INSERT that ends in its one row of values, for `count` rows. It is twice as quick for
 * ROWS_AT_ONCE of them. */
void store_add_rows(store *capture, const char *name, const value *values, size_t count);

rows store_start(store *capture, const char *name, const value *values);
int64_t rows_finish(rows result);

/* Steps to the next row. The rows are closed when this returns false, or by rows_close. */
bool rows_next(rows *result);
void rows_close(rows *result);

/* `column` is a string literal. NULL reads as 0, and as NULL. Text is valid until the next step. */
int64_t row_integer(rows *result, const char *column);
const char *row_text(rows *result, const char *column);
const void *row_blob(rows *result, const char *column, size_t *size);
bool row_has(rows *result, const char *column);

#endif
