#include "src/launch/program.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "report/base/paths.h"
#include "report/base/strings.h"
#include "src/process/executable.h"

enum {
    MOST_INTERPRETERS = 5, /* these two limits are Linux's */
    LONGEST_FIRST_LINE = 256,
};

#define DEFAULT_PATH "/bin:/usr/bin"
#define BLANKS " \t\n"

static bool is_runnable(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

/* Finds a program as execvp does. The result is empty if there is no such program. */
static path_name find_on_path(const char *name)
{
    if (contains(name, "/"))
        return with_suffix(name, "");
    const char *path = getenv("PATH");
    for (const char *folder = path != NULL ? path : DEFAULT_PATH;; folder++) {
        path_name found;
        int length = (int)strcspn(folder, ":"); /* an empty one is the current folder */
        snprintf(found.text, sizeof found.text, "%.*s%s%s", length, folder, length > 0 ? "/" : "",
                 name);
        if (is_runnable(found.text))
            return found;
        folder += length;
        if (*folder == '\0')
            return (path_name){""};
    }
}

/* Replaces a script by its interpreter, which for `#!/usr/bin/env NAME` is NAME. */
static bool go_to_interpreter(path_name *program)
{
    char line[LONGEST_FIRST_LINE], *rest;
    FILE *file = is_runnable(program->text) ? fopen(program->text, "re") : NULL;
    if (file == NULL)
        return false;
    bool is_script = fgets(line, sizeof line, file) != NULL && starts_with(line, "#!");
    fclose(file);
    const char *word = is_script ? strtok_r(line + strlen("#!"), BLANKS, &rest) : NULL;
    if (word == NULL)
        return false;
    *program = with_suffix(word, "");
    if (!equals(basename(word), "env") || linkage_of(word) != LINKAGE_DYNAMIC)
        return true;
    do
        word = strtok_r(NULL, BLANKS, &rest);
    while (equals(word, "-S") || contains(word, "="));
    if (word != NULL)
        *program = find_on_path(word);
    return true;
}

/* Returns how running the file changes the process's privileges, which makes the dynamic linker
 * ignore LD_PRELOAD, or NULL if it does not. */
static const char *privilege_of(const char *path)
{
    struct stat file;
    struct statvfs system;
    if (stat(path, &file) != 0 || statvfs(path, &system) != 0 || (system.f_flag & ST_NOSUID) != 0 ||
        prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
        return NULL;
    if ((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid())
        return "is setuid";
    if ((file.st_mode & S_ISGID) != 0 && (file.st_mode & S_IXGRP) != 0 && file.st_gid != getgid())
        return "is setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

program_view view_of_program(const char *name, problem *obstacle)
{
    path_name program = find_on_path(name);
    int interpreters = 0;
    while (interpreters < MOST_INTERPRETERS && go_to_interpreter(&program))
        interpreters++;
    const char *cause = privilege_of(program.text);
    bool is_privileged = cause != NULL;
    const char *remedy = "Run a copy without that privilege";
    linkage kind = is_runnable(program.text) ? linkage_of(program.text) : LINKAGE_UNKNOWN;
    if (kind == LINKAGE_STATIC) {
        cause = "is statically linked";
        remedy = "Link it dynamically";
    } else if (kind == LINKAGE_FOREIGN) {
        cause = "is built for another architecture";
        remedy = "Build it for this one";
    }
    if (cause == NULL)
        return VIEW_WHOLE;
    bool is_launcher = kind == LINKAGE_STATIC && !is_privileged && !embeds_a_runtime(program.text);
    fail(obstacle, "cannot watch %s: %s%s %s, so LD_PRELOAD has no effect. %s%s", name,
         interpreters > 0 ? "its interpreter " : "it", interpreters > 0 ? program.text : "", cause,
         remedy,
         is_launcher ? ", unless it only starts other programs: those are watched."
                     : " or, if it only starts other programs, have it start 'graphbloat run'.");
    return is_launcher ? VIEW_OF_CHILDREN : VIEW_BLIND;
}
