#include "src/cli/output.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/base/foreign_file.h"
#include "report/base/strings.h"
#include "report/store/store.h"
#include "src/terminal/terminal.h"

/* Files that a report never overwrites, as when `--json train.py` was meant to be `--json
 * report.json -- train.py`. */
#define SOURCE_FILES "*.@(py|ipynb|sh|c|cc|cpp|cu|h)"

/* The file that writing to `path` would make or replace. */
static path_name resolved(const char *path)
{
    path_name name;
    char folder[PATH_MAX];
    if (realpath(path, name.text) != NULL)
        return name;
    if (realpath(folder_of(path).text, folder) == NULL)
        return with_suffix(path, "");
    snprintf(name.text, sizeof name.text, "%.*s/%.*s", PATH_MAX - NAME_MAX, folder, NAME_MAX,
             basename(path));
    return name;
}

bool output_check(const char *path, problem *trouble)
{
    struct stat file;
    path_name end;
    if (!follow_links(path, &end, trouble))
        return false;
    if (stat(path, &file) != 0)
        return (errno == ENOENT && path[0] != '\0' && access(folder_of(path).text, W_OK) == 0) ||
               fail(trouble, "cannot write %s: %m", path);
    if (S_ISDIR(file.st_mode))
        return fail(trouble, "cannot write %s: it is a directory", path);
    bool is_source = fnmatch(SOURCE_FILES, resolved(path).text, FNM_EXTMATCH) == 0;
    if (S_ISREG(file.st_mode) && (is_source || store_is_capture(path)))
        return fail(trouble, "will not overwrite %s: it is %s. Choose another name.", path,
                    is_source ? "source code" : "a capture");
    return access(path, W_OK) == 0 || fail(trouble, "cannot write %s: %m", path);
}

bool names_same_file(const char *first, const char *second)
{
    return first != NULL && second != NULL && equals(resolved(first).text, resolved(second).text);
}

bool output_open(output *to, const char *path, problem *trouble)
{
    *to = (output){.path = path, .target = {stdout, wants_colour(stdout)}};
    if (path == NULL)
        return true;
    if (!output_check(path, trouble) || !follow_links(path, &to->final, trouble))
        return false;
    /* /dev/stdout may lead to an ordinary file, which is still not ours to replace. */
    struct stat file;
    bool exists = stat(path, &file) == 0;
    bool is_stream = starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
                     (exists && !S_ISREG(file.st_mode));
    if (!is_stream) /* the draft goes beside the link's target, so a link stays a link */
        snprintf(to->draft.text, sizeof to->draft.text, "%.*s.new-%d", PATH_MAX, to->final.text,
                 getpid());
    FILE *stream = is_stream ? fopen(path, "ae") : fopen(to->draft.text, "wxe");
    if (stream == NULL)
        return fail(trouble, "cannot write %s: %m", path);
    if (exists && !is_stream && !is_foreign_file(to->final.text, &file))
        fchmod(fileno(stream), file.st_mode & 0777);
    to->target = (render_target){stream, wants_colour(stream)};
    return true;
}

bool output_close(output *to, problem *trouble)
{
    FILE *stream = to->target.stream;
    bool has_draft = to->draft.text[0] != '\0';
    bool ok =
        fflush(stream) == 0 && !ferror(stream) &&
        (!has_draft || (fsync(fileno(stream)) == 0 && rename(to->draft.text, to->final.text) == 0));
    if (!ok)
        fail(trouble, "cannot write %s: %m", to->path != NULL ? to->path : "to standard output");
    if (!ok && has_draft)
        unlink(to->draft.text);
    if (stream != stdout)
        fclose(stream);
    return ok;
}

bool output_write(const char *path, renderer *render, const report *result, problem *trouble)
{
    output to;
    if (!output_open(&to, path, trouble))
        return false;
    render(result, &to.target);
    return output_close(&to, trouble);
}
