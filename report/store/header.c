#include "report/store/header.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/base/paths.h"
#include "report/store/journal.h"
#include "report/store/store.h"

#define SQLITE_MAGIC "SQLite format 3"

/* Offsets in the header of an SQLite file. */
enum {
    PAGE_SIZE_AT = 16,
    PAGE_COUNT_AT = 28,
    VERSION_AT = 60,
    APPLICATION_AT = 68,
    SIZE = 100
};

typedef struct header {
    unsigned char bytes[SIZE];
    struct stat file;
} header;

static uint32_t number_at(const header *start, int offset, int size)
{
    uint32_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | start->bytes[offset + i];
    return number;
}

static bool read_header(const char *path, header *start)
{
    *start = (header){0};
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool ok = fstat(descriptor, &start->file) == 0 &&
              (!S_ISREG(start->file.st_mode) || read(descriptor, start->bytes, SIZE) >= 0);
    close(descriptor);
    return ok;
}

static bool is_sqlite(const header *start)
{
    return memcmp(start->bytes, SQLITE_MAGIC, sizeof SQLITE_MAGIC) == 0;
}

static bool is_ours(const header *start)
{
    return is_sqlite(start) && number_at(start, APPLICATION_AT, 4) == CAPTURE_APPLICATION_ID;
}

bool store_is_capture(const char *path)
{
    header start;
    return read_header(path, &start) && is_ours(&start);
}

static int64_t declared_size(const header *start)
{
    return (int64_t)number_at(start, PAGE_SIZE_AT, 2) * number_at(start, PAGE_COUNT_AT, 4);
}

/* Whether the file is shorter than its header says. That is normal in the middle of a commit, when
 * there is a journal. */
static bool is_cut_short(const char *path, const header *start)
{
    struct stat now;
    return start->file.st_size < declared_size(start) &&
           access(with_suffix(path, "-journal").text, F_OK) != 0 && stat(path, &now) == 0 &&
           now.st_size < declared_size(start);
}

bool header_check(const char *path, problem *trouble)
{
    header start;
    if (!read_header(path, &start))
        return fail(trouble, "cannot read %s: %m%s", path,
                    errno == ENOENT ? ". Make a capture with 'graphbloat run'." : "");
    if (!S_ISREG(start.file.st_mode))
        return fail(trouble, "cannot read %s: it is %s, not a capture", path,
                    S_ISDIR(start.file.st_mode) ? "a directory" : "a device or pipe");
    if (start.file.st_size == 0)
        return fail(trouble, "cannot read %s: the file is empty", path);
    if (is_sqlite(&start) && (start.file.st_size < SIZE || is_cut_short(path, &start)))
        return fail(trouble, "cannot read %s: the file is cut short, at %lld bytes. Copy it again.",
                    path, (long long)start.file.st_size);
    if (!is_ours(&start))
        return fail(trouble, "cannot read %s: it is not a graphbloat capture", path);
    uint32_t version = number_at(&start, VERSION_AT, 4);
    if (version > CAPTURE_VERSION)
        return fail(trouble,
                    "cannot read %s: it is from a newer version of graphbloat (format %u, and this "
                    "one reads up to %d). Upgrade graphbloat.",
                    path, version, CAPTURE_VERSION);
    char real[PATH_MAX]; /* SQLite follows links, and keeps its journal at their end */
    return journal_check(realpath(path, real) != NULL ? real : path, trouble);
}
