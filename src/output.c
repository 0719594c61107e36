#include "src/output.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/base/paths.h"
#include "report/base/strings.h"
#include "report/store/store.h"
#include "src/terminal.h"

bool output_check(const char *path, problem *trouble)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return (errno == ENOENT && path[0] != '\0' && access(folder_of(path).text, W_OK) == 0) ||
               fail(trouble, "cannot write %s: %m", path);
    if (S_ISDIR(file.st_mode))
        return fail(trouble, "cannot write %s: it is a directory", path);
    if (S_ISREG(file.st_mode) && store_is_capture(path))
        return fail(trouble,
                    "will not overwrite %s: it is a capture. Choose another name for the report.",
                    path);
    return access(path, W_OK) == 0 || fail(trouble, "cannot write %s: %m", path);
}

static bool render_and_flush(FILE *stream, renderer *render, const report *result)
{
    render(result, &(render_target){stream, wants_colour(stream)});
    return fflush(stream) == 0 && !ferror(stream);
}

static bool write_file(const char *path, const char *mode, renderer *render, const report *result)
{
    FILE *stream = fopen(path, mode);
    if (stream == NULL)
        return false;
    bool ok = render_and_flush(stream, render, result);
    return fclose(stream) == 0 && ok;
}

static bool replace_file(const char *path, renderer *render, const report *result)
{
    char target[PATH_MAX], draft[PATH_MAX + 32];
    if (realpath(path, target) == NULL) /* a link stays a link */
        snprintf(target, sizeof target, "%s", path);
    snprintf(draft, sizeof draft, "%s.new-%d", target, getpid());
    if (write_file(draft, "wxe", render, result) && rename(draft, target) == 0)
        return true;
    int error = errno;
    if (error != EEXIST)
        unlink(draft);
    errno = error;
    return false;
}

bool output_write(const char *path, renderer *render, const report *result, problem *trouble)
{
    if (path == NULL)
        return render_and_flush(stdout, render, result) ||
               fail(trouble, "cannot write to standard output: %m");
    if (!output_check(path, trouble))
        return false;
    /* /dev/stdout may lead to an ordinary file, which is still not ours to replace. */
    struct stat file;
    bool is_stream = starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
                     (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
    return (is_stream ? write_file(path, "ae", render, result)
                      : replace_file(path, render, result)) ||
           fail(trouble, "cannot write %s: %m", path);
}
