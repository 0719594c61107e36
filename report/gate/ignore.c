#include "report/gate/ignore.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "report/base/strings.h"
#include "report/base/unicode.h"
#include "report/gate/edited_file.h"

#define NO_BREAK_SPACE "\xc2\xa0" /* comes with text that is pasted from a page */

static char *trim(char *text)
{
    while (isspace((unsigned char)*text) || starts_with(text, NO_BREAK_SPACE))
        text += isspace((unsigned char)*text) ? 1 : 2;
    char *end = text + strlen(text);
    while (end > text && (isspace((unsigned char)end[-1]) ||
                          (end - text >= 2 && ends_with(end - 2, NO_BREAK_SPACE)))) {
        end -= isspace((unsigned char)end[-1]) ? 1 : 2;
        *end = '\0';
    }
    return text;
}

/* A # starts a comment only at the start or after a blank, since a name may hold one. */
static char *without_comment(char *line)
{
    for (char *mark = line; (mark = strchr(mark, '#')) != NULL; mark++)
        if (mark == line || isspace((unsigned char)mark[-1])) {
            *mark = '\0';
            break;
        }
    return trim(line);
}

/* Returns what is wrong with a pattern, or NULL if it is well formed. */
static const char *fault_of(const char *pattern)
{
    char *shown = printable(pattern);
    bool is_text = equals(shown, pattern);
    free(shown);
    if (!is_text)
        return "has a control character, or is not UTF-8";
    if (starts_with(pattern, "<<<<<<<") || starts_with(pattern, "=======") ||
        starts_with(pattern, ">>>>>>>"))
        return "is a merge conflict's marker";
    if (pattern[0] == '!')
        return "starts with '!', but patterns cannot be negated";
    const char *bracket = strrchr(pattern, '[');
    return bracket != NULL && strchr(bracket, ']') == NULL ? "has a '[' that is never closed"
                                                           : NULL;
}

bool ignore_read(ignore_file *file, const char *path, problem *trouble)
{
    *file = (ignore_file){.path = path, .text = read_edited_file(path, "ignore file", trouble)};
    char *rest = file->text;
    for (int line = 1; rest != NULL; line++) {
        const char *pattern = without_comment(trim(strsep(&rest, "\n")));
        const char *fault = fault_of(pattern);
        if (fault != NULL)
            return fail(trouble, "%s:%d: the pattern '%.200s' %s", path, line, pattern, fault);
        if (pattern[0] != '\0')
            push(file->patterns, {pattern, line});
    }
    return file->text != NULL;
}

static bool glob_matches(const char *pattern, const char *text)
{
    return text != NULL && (equals(pattern, text) || fnmatch(pattern, text, 0) == 0);
}

static bool names_file_or_folder(const char *glob, const char *path)
{
    return fnmatch(glob, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

/* Matches a pattern against the frame's path, as .gitignore does. Only the path within the
 * repository is searched, so that the folders above a checkout cannot decide what is ignored. */
static bool path_matches(const char *pattern, const frame *location)
{
    const char *whole = location->file != NULL ? location->file : location->module,
               *path = frame_path(location);
    pool memory = {0};
    while (starts_with(pattern, "./") || starts_with(pattern, "*/") || starts_with(pattern, "**/"))
        pattern = strchr(pattern, '/') + 1;
    const char *glob = pool_format(&memory, "%s%s", pattern, ends_with(pattern, "/") ? "*" : "");
    bool result = ends_with(whole, pool_format(&memory, "/%s", pattern));
    if (whole != NULL && glob[0] == '/')
        result = names_file_or_folder(glob, whole) || names_file_or_folder(glob + 1, path);
    for (; whole != NULL && glob[0] != '/' && path != NULL && !result; path = strchr(path, '/')) {
        path += *path == '/';
        result = names_file_or_folder(glob, path);
    }
    pool_free(&memory);
    return result;
}

static bool location_matches(const char *pattern, const frame *location)
{
    if (glob_matches(pattern, location->function) || path_matches(pattern, location))
        return true;
    const char *colon = strchr(pattern, ':');
    if (colon == NULL)
        return false;
    pool memory = {0};
    bool result =
        path_matches(pool_format(&memory, "%.*s", (int)(colon - pattern), pattern), location) &&
        (glob_matches(colon + 1, location->function) ||
         equals(colon + 1, pool_format(&memory, "%" PRId64, location->line)));
    pool_free(&memory);
    return result;
}

bool ignore_matches(const char *pattern, const finding *found)
{
    frame compiled = frame_as_compiled(found->location);
    return strcasecmp(pattern, found->id) == 0 || location_matches(pattern, found->location) ||
           location_matches(pattern, &compiled);
}

void ignore_free(ignore_file *file)
{
    free(file->text);
    free(file->patterns.items);
    *file = (ignore_file){0};
}
