#include "report/base/foreign_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in Linux */
};

bool is_foreign_file(const char *path, const struct stat *entry)
{
    struct stat folder;
    return entry->st_uid != geteuid() && entry->st_uid != 0 &&
           stat(folder_of(path).text, &folder) == 0 && entry->st_uid != folder.st_uid &&
           (folder.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

bool follow_links(const char *path, path_name *end, problem *trouble)
{
    *end = with_suffix(path, "");
    for (int links = 0; links < MOST_LINKS; links++) {
        struct stat entry;
        if (lstat(end->text, &entry) != 0 || !(S_ISLNK(entry.st_mode) || S_ISFIFO(entry.st_mode)))
            return true;
        if (is_foreign_file(end->text, &entry))
            return fail(trouble,
                        "will not use %s: it is another user's %s, in a shared folder. Choose "
                        "another name.",
                        end->text, S_ISLNK(entry.st_mode) ? "link" : "pipe");
        char target[PATH_MAX] = "";
        if (readlink(end->text, target, sizeof target - 1) < 0)
            return true;
        char *name = target[0] == '/' ? end->text : basename(end->text);
        snprintf(name, sizeof end->text - (size_t)(name - end->text), "%s", target);
    }
    return fail(trouble, "cannot use %s: %s", path, strerror(ELOOP));
}
