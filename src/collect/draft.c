#include "src/collect/draft.h"

#include <inttypes.h>

#include "report/base/foreign_file.h"
#include "report/store/journal.h"
#include "report/store/store.h"

static bool exists(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0;
}

bool is_capture_of(const char *path, uint64_t started_ns)
{
    problem ignored;
    store *capture = store_open(path, &ignored);
    bool result = capture != NULL && (uint64_t)store_do(capture, "job") == started_ns;
    store_close(capture);
    return result;
}

path_name draft_name(const char *capture, uint64_t started_ns)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, ".new-%" PRIx64, started_ns);
    return with_suffix(capture, suffix);
}

static bool is_replaceable(const char *path, problem *trouble)
{
    path_name end;
    if (!follow_links(path, &end, trouble) || !journal_check(path, trouble))
        return false;
    return !exists(path) || store_is_capture(path) ||
           fail(trouble,
                "will not overwrite %s: it is not a graphbloat capture. Move it, or choose another "
                "name.",
                path);
}

bool name_is_available(const char *capture, problem *trouble)
{
    return is_replaceable(capture, trouble) &&
           (!exists(capture) || is_replaceable(with_suffix(capture, ".old").text, trouble));
}

bool retire_capture(const char *capture, problem *trouble)
{
    path_name old = with_suffix(capture, ".old");
    return name_is_available(capture, trouble) &&
           (!exists(capture) || rename_capture(capture, old.text) ||
            fail(trouble, "cannot keep %s as %s: %m", capture, old.text));
}

bool publish_draft(const char *draft, const char *capture, problem *trouble)
{
    return retire_capture(capture, trouble) &&
           (rename_capture(draft, capture) || fail(trouble, "cannot write %s: %m", capture));
}
