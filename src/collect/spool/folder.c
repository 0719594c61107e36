#include "src/collect/spool/folder.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "report/base/foreign_file.h"
#include "report/base/strings.h"

#define FOLDER_ELSEWHERE "graphbloat-"

/* Shared mappings and flock cannot be trusted on these. */
static bool is_remote(const char *folder)
{
    enum {
        LUSTRE = 0x0bd00bd0,
        GPFS = 0x47504653,
        BEEGFS = 0x19830326,
        WEKA = 0x18031977
    };
    static const uint32_t remote[] = {
        NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC,
        CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
        AFS_SUPER_MAGIC,  CEPH_SUPER_MAGIC,
        FUSE_SUPER_MAGIC, V9FS_MAGIC,
        LUSTRE,           GPFS,
        BEEGFS,           WEKA,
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
static const char *place_elsewhere(const char *path)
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

/* Another process may get there first, which is as good. */
static bool was_made(spool *wanted, int status, const char *capture, problem *trouble)
{
    if (status == 0 || errno == EEXIST)
        return true;
    wanted->lacks_room = is_lack_of_room(errno);
    return fail(trouble, "cannot write %s: %m", capture);
}

bool make_spool_folder(spool *wanted, const char *capture, problem *trouble)
{
    const char *elsewhere = place_elsewhere(wanted->path);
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

/* A spool is deleted in the end, so a link is followed only to a folder that was made for one. */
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
