/* Finds statements by name, runs them, and reads their rows. */
#include <stdio.h>

#include "report/base/embed.h"
#include "report/base/strings.h"
#include "report/store/connection.h"

EMBED(reads_sql, "report/store/reads.sql");
EMBED(writes_sql, "report/store/writes.sql");
EMBED(tensors_sql, "report/store/tensors.sql");
EMBED(profile_sql, "report/store/profile.sql");
EMBED(old_causes_sql, "report/store/old_causes.sql");

/* Returns the SQL of a named statement. For an unknown name it returns the name, which SQLite then
 * reports as a syntax error. */
static const char *find_sql(const char *name)
{
    char marker[64];
    snprintf(marker, sizeof marker, "-- name: %s\n", name);
    static const char *const files[] = {reads_sql, tensors_sql, writes_sql, profile_sql,
                                        old_causes_sql};
    const char *sql = NULL;
    for (size_t i = 0; i < COUNT_OF(files) && sql == NULL; i++)
        sql = strstr(files[i], marker);
    return sql != NULL ? sql : name;
}

/* Repeats the list of values that ends an INSERT. */
static const char *for_many_rows(const char *sql, pool *memory)
{
    const char *end = strchrnul(sql, ';'), *list = memrchr(sql, '(', (size_t)(end - sql));
    const char *longer = pool_format(memory, "%.*s", (int)(end - sql), sql);
    for (int i = 1; list != NULL && i < ROWS_AT_ONCE; i++)
        longer = pool_format(memory, "%s, %.*s", longer, (int)(end - list), list);
    return longer;
}

static prepared find_statement(store *capture, const char *name, bool is_for_many)
{
    uint64_t key = (uintptr_t)name << 1 | is_for_many;
    int64_t number = map_get(&capture->statement_by_name, key);
    if (capture->has_failed)
        return (prepared){0};
    if (number != 0)
        return capture->statements.items[number - 1];
    pool memory = {0};
    prepared found = {0};
    const char *sql = is_for_many ? for_many_rows(find_sql(name), &memory) : find_sql(name);
    if (store_succeeded(capture,
                        sqlite3_prepare_v2(capture->database, sql, -1, &found.statement, NULL))) {
        size_t columns = (size_t)sqlite3_column_count(found.statement);
        found.column_names = allocate((columns + 1) * sizeof *found.column_names);
        push(capture->statements, found);
        map_put(&capture->statement_by_name, key, (int64_t)capture->statements.count);
    }
    pool_free(&memory);
    return found;
}

static int bind(sqlite3_stmt *statement, int index, const value *given)
{
    switch (given->type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, given->integer);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, index, given->text, -1, SQLITE_STATIC);
    case VALUE_BLOB:
        return sqlite3_bind_blob(statement, index, given->text, (int)given->integer, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static rows start(store *capture, prepared found, const value *values)
{
    for (int i = 0, count = sqlite3_bind_parameter_count(found.statement); i < count; i++)
        store_succeeded(capture, bind(found.statement, i + 1, &values[i]));
    return (rows){capture, found.statement, 0, found.column_names};
}

rows store_start(store *capture, const char *name, const value *values)
{
    return start(capture, find_statement(capture, name, false), values);
}

void store_add_rows(store *capture, const char *name, const value *values, size_t count)
{
    while (count > 0) {
        bool is_for_many = count >= ROWS_AT_ONCE;
        prepared found = find_statement(capture, name, is_for_many);
        rows_finish(start(capture, found, values));
        values += sqlite3_bind_parameter_count(found.statement);
        count -= is_for_many ? ROWS_AT_ONCE : 1;
    }
}

bool rows_next(rows *result)
{
    int status = result->statement != NULL ? sqlite3_step(result->statement) : SQLITE_DONE;
    result->next_column = 0;
    if (status == SQLITE_ROW)
        return true;
    store_succeeded(result->capture, status);
    rows_close(result);
    return false;
}

void rows_close(rows *result)
{
    sqlite3_reset(result->statement);
    result->statement = NULL;
}

int64_t rows_finish(rows result)
{
    if (!rows_next(&result))
        return result.capture->has_failed ? 0 : sqlite3_last_insert_rowid(result.capture->database);
    int64_t first = sqlite3_column_int64(result.statement, 0);
    rows_close(&result);
    return first;
}

/* Returns the index of a named column. It is quickest when columns are read in order, with the same
 * string literals as for the last row. */
static int find_column(rows *result, const char *name)
{
    if (result->column_names[result->next_column] == name)
        return result->next_column++;
    int count = sqlite3_column_count(result->statement);
    for (int column = 0; column < count; column++)
        if (result->column_names[column] == name) {
            result->next_column = column + 1;
            return column;
        }
    for (int column = 0; column < count; column++)
        if (equals(sqlite3_column_name(result->statement, column), name)) {
            result->column_names[column] = name;
            return column;
        }
    store_succeeded(result->capture, SQLITE_MISUSE);
    return 0;
}

int64_t row_integer(rows *result, const char *column)
{
    return sqlite3_column_int64(result->statement, find_column(result, column));
}

const char *row_text(rows *result, const char *column)
{
    return (const char *)sqlite3_column_text(result->statement, find_column(result, column));
}

const void *row_blob(rows *result, const char *column, size_t *size)
{
    int index = find_column(result, column);
    const void *bytes = sqlite3_column_blob(result->statement, index);
    *size = (size_t)sqlite3_column_bytes(result->statement, index);
    return bytes;
}

bool row_has(rows *result, const char *column)
{
    return sqlite3_column_type(result->statement, find_column(result, column)) != SQLITE_NULL;
}
