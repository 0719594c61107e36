#include "src/collect/spool/folder.h"

#include <errno.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "report/base/foreign_file.h"
#include "report/base/strings.h"

#define FOLDER_ELSEWHERE "graphbloat-"

/* Whether the folder is on a network file system, where shared mappings and flock cannot be
 * trusted. The numbers are spelt out, since an older <linux/magic.h> names only a few. */
static bool is_remote(const char *folder)
{
    static const uint32_t remote[] = {
        0x00006969, /* NFS */
        0x0000517b, /* SMB */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB2 */
        0x5346414f, /* AFS */
        0x00c36400, /* Ceph */
        0x65735546, /* FUSE */
        0x01021997, /* 9P */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x18031977, /* Weka */
    };
    struct statfs system;
    if (statfs(folder, &system) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        if ((uint32_t)system.f_type == remote[i])
            return true;
    return false;
}

/* The folder to make the spool in, or NULL to make it beside the capture. */
static const char *fallback_folder(const char *path)
{
    const char *chosen = getenv("GRAPHBLOAT_SPOOL"), *temporary = getenv("TMPDIR");
    if (chosen != NULL && chosen[0] != '\0')
        return chosen;
    if (!is_remote(folder_of(path).text))
        return NULL;
    return temporary != NULL && temporary[0] == '/' ? temporary : "/tmp";
}

bool is_lack_of_room(int error)
{
    return error == ENOSPC || error == EDQUOT || error == EFBIG;
}

/* Checks the status of making the spool. It is no failure if another process made it first. */
static bool was_made(spool *wanted, int status, const char *capture, problem *trouble)
{
    if (status == 0 || errno == EEXIST)
        return true;
    wanted->lacks_room = is_lack_of_room(errno);
    return fail(trouble, "cannot write %s: %m", capture);
}

bool make_spool_folder(spool *wanted, const char *capture, problem *trouble)
{
    const char *elsewhere = fallback_folder(wanted->path);
    if (elsewhere == NULL)
        return was_made(wanted, mkdir(wanted->path, 0700), capture, trouble);
    char parent[PATH_MAX], folder[PATH_MAX + 32];
    bool has_parent = realpath(elsewhere, parent) != NULL;
    snprintf(folder, sizeof folder, "%s/" FOLDER_ELSEWHERE "XXXXXX", has_parent ? parent : "");
    if (!has_parent || mkdtemp(folder) == NULL) {
        wanted->lacks_room = is_lack_of_room(errno) || errno == EACCES || errno == EROFS;
        return fail(trouble,
                    "cannot make a spool in %s: %m. Set GRAPHBLOAT_SPOOL to a local folder.",
                    elsewhere);
    }
    int status = symlink(folder, wanted->path);
    bool ok = was_made(wanted, status, capture, trouble);
    if (status != 0)
        rmdir(folder);
    return ok;
}

/* A spool is deleted in the end, so a link is followed only to a folder that was made for a
 * spool. */
bool find_spool_folder(const spool *wanted, path_name *folder, problem *trouble)
{
    return follow_links(wanted->path, folder, trouble) &&
           (strcmp(folder->text, wanted->path) == 0 ||
            starts_with(basename(folder->text), FOLDER_ELSEWHERE) ||
            fail(trouble,
                 "cannot use %s: it is a link that graphbloat did not make. Remove it, and set "
                 "GRAPHBLOAT_SPOOL to keep the spool elsewhere.",
                 wanted->path));
}
