#include "report/store/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "report/base/foreign_file.h"
#include "report/base/memory.h"

#define JOURNAL_MAGIC "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
#define LOG_MAGIC "\x37\x7f\x06"

static const char *const suffixes[] = {"-journal", "-wal"};

/* Whether the file begins as SQLite's journal or log does. A journal's magic is zero until it has
 * been synced, but its sector size is there from the start. */
static bool has_sqlite_header(const char *path)
{
    struct {
        char magic[8], counts[12], sector_size[4];
    } header = {0}, blank = {0};
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return access(path, F_OK) != 0; /* its commit has just ended */
    ssize_t size = read(descriptor, &header, sizeof header);
    close(descriptor);
    return size == 0 || memcmp(header.magic, JOURNAL_MAGIC, sizeof header.magic) == 0 ||
           memcmp(header.magic, LOG_MAGIC, strlen(LOG_MAGIC)) == 0 ||
           (memcmp(header.magic, blank.magic, sizeof header.magic) == 0 &&
            memcmp(header.sector_size, blank.sector_size, sizeof header.sector_size) != 0);
}

static bool is_free_or_sqlites(const char *path, const char *capture)
{
    struct stat entry, database;
    if (lstat(path, &entry) != 0)
        return true;
    bool has_same_owner = stat(capture, &database) == 0 && database.st_uid == entry.st_uid;
    return S_ISREG(entry.st_mode) && entry.st_nlink <= 1 &&
           (has_same_owner || !is_foreign_file(path, &entry)) && has_sqlite_header(path);
}

bool journal_check(const char *capture, problem *trouble)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        path_name name = with_suffix(capture, suffixes[i]);
        if (!is_free_or_sqlites(name.text, capture))
            return fail(trouble,
                        "cannot use %s: SQLite would take %s for its own, and delete it. Move one "
                        "of the two.",
                        capture, name.text);
    }
    return true;
}

static void unlink_journals(const char *capture)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        unlink(with_suffix(capture, suffixes[i]).text);
}

bool rename_capture(const char *from, const char *to)
{
    unlink_journals(to);
    if (rename(from, to) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        rename(with_suffix(from, suffixes[i]).text, with_suffix(to, suffixes[i]).text);
    return true;
}

void unlink_capture(const char *capture)
{
    unlink_journals(capture);
    unlink(capture);
}
