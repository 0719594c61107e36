#include "src/collect/draft.h"

#include <cjson/cJSON.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "report/base/foreign_file.h"
#include "report/base/memory.h"
#include "report/base/unicode.h"
#include "report/store/journal.h"
#include "report/store/store.h"
#include "report/version.h"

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

static char *as_json(char *const *command)
{
    cJSON *words = checked(cJSON_CreateArray());
    for (; *command != NULL; command++) {
        char *valid = valid_utf8(*command);
        cJSON_AddItemToArray(words, checked(cJSON_CreateString(valid)));
        free(valid);
    }
    char *text = checked(cJSON_PrintUnformatted(words));
    cJSON_Delete(words);
    return text;
}

bool write_draft(const char *name, uint64_t started_ns, char *const *command, const char *directory,
                 problem *trouble)
{
    path_name draft = draft_name(name, started_ns);
    unlink_capture(draft.text);
    /* SQLite would follow a link, or take up a file that is there. */
    int descriptor = open(draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (descriptor < 0)
        return fail(trouble, "cannot write %s: %m", name);
    close(descriptor);
    store *capture = store_create(draft.text, trouble);
    if (capture == NULL)
        return false;
    char *words = as_json(command);
    store_begin_writing(capture);
    store_do(capture, "add_job", INTEGER(started_ns), TEXT(GRAPHBLOAT_VERSION), TEXT(words),
             TEXT(directory));
    bool ok = store_commit(capture, trouble);
    cJSON_free(words);
    store_close(capture);
    return ok;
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
