#include "report/store/store.h"

#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>

#include "report/base/embed.h"
#include "report/base/map.h"
#include "report/base/memory.h"
#include "report/base/strings.h"
#include "report/store/connection.h"
#include "report/store/header.h"

EMBED(schema_sql, "report/store/schema.sql");
EMBED(schema_2_sql, "report/store/schema_2.sql");
EMBED(schema_3_sql, "report/store/schema_3.sql");
EMBED(digest_sql, "report/store/digest.sql");

/* The tables that each version of the capture adds, from version 1 on. */
static const char *const schemas[] = {schema_sql, schema_2_sql, schema_3_sql};
_Static_assert(COUNT_OF(schemas) == CAPTURE_VERSION, "each version has a schema");

#define QUOTED(macro) QUOTED_TEXT(macro)
#define QUOTED_TEXT(text) #text

/* Someone may be querying the capture by hand. The spool holds the events meanwhile. */
enum {
    BUSY_WAIT_MS = 10 * 60 * 1000
};

bool store_succeeded(store *capture, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    if (!capture->has_failed) {
        bool is_damaged =
            status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR;
        fail(&capture->failure, "cannot %s %s: %s%s", capture->is_writing ? "write" : "read",
             capture->path, is_damaged ? "the capture is damaged: " : "",
             sqlite3_errmsg(capture->database));
    }
    capture->has_failed = true;
    return false;
}

static void execute(store *capture, const char *script)
{
    if (!capture->has_failed)
        store_succeeded(capture, sqlite3_exec(capture->database, script, NULL, NULL, NULL));
}

static store *connect_to(const char *path, int flags)
{
    store *capture = allocate(sizeof *capture);
    capture->path = checked(strdup(path));
    capture->is_writing = (flags & SQLITE_OPEN_CREATE) != 0;
    /* SQLite takes a name that starts with "file:" for a URI. */
    char name[PATH_MAX + 2];
    snprintf(name, sizeof name, "%s%s", starts_with(path, "file:") ? "./" : "", path);
    store_succeeded(capture,
                    sqlite3_open_v2(name, &capture->database, flags | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_timeout(capture->database, BUSY_WAIT_MS);
    execute(capture, "PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF");
    return capture;
}

static store *unless_failed(store *capture, problem *trouble)
{
    if (!capture->has_failed)
        return capture;
    *trouble = capture->failure;
    store_close(capture);
    return NULL;
}

store *store_create(const char *path, problem *trouble)
{
    store *capture = connect_to(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    execute(capture, "BEGIN; PRAGMA user_version = " QUOTED(CAPTURE_VERSION));
    execute(capture, "PRAGMA application_id = " QUOTED(CAPTURE_APPLICATION_ID));
    for (int i = 0; i < CAPTURE_VERSION; i++)
        execute(capture, schemas[i]);
    execute(capture, "COMMIT");
    return unless_failed(capture, trouble);
}

/* Runs `schema` with its tables made temporary, which leaves the file as it is. */
static void make_stand_ins(store *capture, const char *schema)
{
    static const char create[] = "\nCREATE TABLE";
    pool memory = {0};
    const char *script = "";
    for (const char *next; (next = strstr(schema, create)) != NULL; schema = next + strlen(create))
        script =
            pool_format(&memory, "%s%.*s\nCREATE TEMP TABLE", script, (int)(next - schema), schema);
    execute(capture, pool_format(&memory, "%s%s", script, schema));
    pool_free(&memory);
}

store *store_open(const char *path, problem *trouble)
{
    if (!header_check(path, trouble))
        return NULL;
    /* This falls back to reading only. Writing is for undoing a killed collector's half commit. */
    store *capture = connect_to(path, SQLITE_OPEN_READWRITE);
    int64_t version = store_do(capture, "version");
    if (version < CAPTURE_VERSION)
        execute(capture, "PRAGMA temp_store = MEMORY");
    for (int i = 1; i < CAPTURE_VERSION; i++)
        if (i >= version)
            make_stand_ins(capture, schemas[i]);
    return unless_failed(capture, trouble);
}

void store_close(store *capture)
{
    if (capture == NULL)
        return;
    each (one, capture->statements) {
        sqlite3_finalize(one->statement);
        free(one->column_names);
    }
    sqlite3_close(capture->database);
    free(capture->statements.items);
    map_free(&capture->statement_by_name);
    free(capture->path);
    free(capture);
}

void store_begin_reading(store *capture)
{
    capture->is_writing = false;
    execute(capture, "BEGIN");
}

void store_begin_writing(store *capture)
{
    capture->is_writing = true;
    execute(capture, "BEGIN IMMEDIATE");
}

bool store_commit(store *capture, problem *trouble)
{
    execute(capture, "COMMIT");
    if (capture->has_failed) {
        sqlite3_exec(capture->database, "ROLLBACK", NULL, NULL, NULL);
        *trouble = capture->failure;
    }
    return !capture->has_failed;
}

void store_make_durable(store *capture)
{
    execute(capture, "PRAGMA synchronous = NORMAL");
}

void store_verify(store *capture)
{
    if (store_do(capture, "is_sound") == 0 && !capture->has_failed)
        capture->has_failed =
            !fail(&capture->failure, "cannot read %s: the capture is damaged", capture->path);
}

static uint64_t digest_value(uint64_t hash, sqlite3_value *held)
{
    int type = sqlite3_value_type(held);
    if (type == SQLITE_TEXT)
        return key_text(hash, (const char *)sqlite3_value_text(held));
    if (type != SQLITE_BLOB)
        return key_pair(hash + (uint64_t)type, (uint64_t)sqlite3_value_int64(held));
    const char *bytes = sqlite3_value_blob(held);
    size_t size = (size_t)sqlite3_value_bytes(held);
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = key_pair(hash, word);
    }
    return key_pair(hash, size);
}

int64_t store_digest(store *capture)
{
    uint64_t hash = 0;
    for (const char *sql = digest_sql; !capture->has_failed && *sql != '\0';) {
        sqlite3_stmt *statement = NULL;
        store_succeeded(capture, sqlite3_prepare_v2(capture->database, sql, -1, &statement, &sql));
        for (rows row = {capture, statement, 0, NULL}; rows_next(&row);)
            for (int i = 0, count = sqlite3_column_count(statement); i < count; i++)
                hash = digest_value(hash, sqlite3_column_value(statement, i));
        sqlite3_finalize(statement);
    }
    return (int64_t)hash;
}

void store_seal(store *capture)
{
    store_do(capture, "seal", INTEGER(store_digest(capture)));
}
