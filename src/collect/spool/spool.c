#include "src/collect/spool/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes/spool/phase.h"
#include "src/collect/spool/folder.h"

#define NEW_JOB_FILE GB_JOB_FILE ".new"
#define NOTE_FILE "missed-"
#define STREAM_NAME "+([0-9a-f])-+([0-9])"
#define OUR_FILES                                                              \
    "@(" GB_JOB_FILE "|" NEW_JOB_FILE "|" NOTE_FILE "+([0-9a-f])|" STREAM_NAME \
    "@(" GB_STREAM_SUFFIX "|.+([0-9])))"

void *spool_map(const spool *from, const char *name, size_t size, bool is_writable)
{
    int descriptor =
        openat(from->folder, name,
               (is_writable ? O_RDWR : O_RDONLY) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    struct stat file;
    void *mapping = MAP_FAILED;
    if (fstat(descriptor, &file) == 0 && (size_t)file.st_size >= size)
        mapping =
            mmap(NULL, size, PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_SHARED, descriptor, 0);
    close(descriptor);
    return mapping != MAP_FAILED ? mapping : NULL;
}

/* Whether the job page is damaged. It gets its name only once it is whole, so it is never short. */
static bool has_truncated_job_page(const spool *found)
{
    struct stat file;
    return fstatat(found->folder, GB_JOB_FILE, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
           (!S_ISREG(file.st_mode) || (size_t)file.st_size < sizeof *found->job);
}

static bool lock_and_map(spool *found, problem *trouble)
{
    struct stat folder;
    if (fstat(found->folder, &folder) != 0 || folder.st_uid != geteuid() ||
        (folder.st_mode & 022) != 0)
        return fail(trouble, "cannot use %s: it is not a private folder of this user", found->path);
    found->is_locked = flock(found->folder, LOCK_EX | LOCK_NB) == 0 && !spool_was_deleted(found);
    found->job = spool_map(found, GB_JOB_FILE, sizeof *found->job, true);
    return (found->job != NULL ? found->job->magic == GB_SPOOL_MAGIC
                               : !has_truncated_job_page(found)) ||
           fail(trouble,
                "cannot use %s: it is damaged, or from another version of graphbloat. Remove it.",
                found->path);
}

bool spool_open(spool *found, const char *capture, bool create, problem *trouble)
{
    *found = (spool){.folder = -1};
    if (capture[0] == '\0' ||
        strlen(capture) + sizeof GB_SPOOL_SUFFIX + NAME_MAX > sizeof found->path)
        return fail(trouble, "cannot use the capture's name: it is too long");
    snprintf(found->path, sizeof found->path, "%s" GB_SPOOL_SUFFIX, capture);
    struct stat link;
    if (create && lstat(found->path, &link) != 0 && !make_spool_folder(found, capture, trouble))
        return false;
    path_name folder;
    if (!find_spool_folder(found, &folder, trouble))
        return false;
    found->folder = open(folder.text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (found->folder >= 0) {
        if (lock_and_map(found, trouble))
            return true;
        spool_close(found);
        return false;
    }
    if (errno != ENOENT)
        return fail(trouble, "cannot use %s: %m", found->path);
    return !create || lstat(found->path, &link) != 0 || !S_ISLNK(link.st_mode) ||
           fail(trouble,
                "cannot use %s: it leads to a spool that is gone, or on another machine. "
                "Remove it if no job is using it.",
                found->path);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static file_names list_files(const spool *from, const char *pattern)
{
    file_names names = {0};
    DIR *listing = fdopendir(openat(from->folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (listing == NULL)
        return names;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0)
            push(names, checked(strdup(entry->d_name)));
    closedir(listing);
    sort(names, by_name);
    return names;
}

static bool has_files(const spool *from, const char *pattern)
{
    file_names names = list_files(from, pattern);
    each (name, names)
        free(*name);
    free(names.items);
    return names.count > 0;
}

static void remove_files(const spool *from)
{
    file_names ours = list_files(from, OUR_FILES);
    each (name, ours) {
        unlinkat(from->folder, *name, 0);
        free(*name);
    }
    free(ours.items);
}

static path_name note_name(uint64_t started_ns)
{
    path_name name;
    snprintf(name.text, sizeof name.text, NOTE_FILE "%" PRIx64, started_ns);
    return name;
}

static int create_file(const spool *in, const char *name)
{
    return openat(in->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool spool_begin_job(spool *empty, const gb_job_page *page, problem *trouble)
{
    if (has_files(empty, "!(.|..|" OUR_FILES ")"))
        return fail(trouble, "cannot use %s: it holds files that are not graphbloat's",
                    empty->path);
    bool has_note = faccessat(empty->folder, note_name(page->started_ns).text, F_OK, 0) == 0;
    remove_files(empty);
    int descriptor = create_file(empty, NEW_JOB_FILE);
    errno = descriptor >= 0 ? ENOSPC : errno; /* the cause of a short write */
    bool ok = descriptor >= 0 && write(descriptor, page, sizeof *page) == sizeof *page &&
              renameat(empty->folder, NEW_JOB_FILE, empty->folder, GB_JOB_FILE) == 0 &&
              (empty->job = spool_map(empty, GB_JOB_FILE, sizeof *page, true)) != NULL;
    if (ok) {
        empty->job->joined += has_note;
    } else {
        empty->lacks_room = is_lack_of_room(errno);
        fail(trouble, "cannot write to %s: %m", empty->path);
    }
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

void spool_leave_note(const spool *locked, uint64_t started_ns)
{
    remove_files(locked);
    int descriptor = create_file(locked, note_name(started_ns).text);
    if (descriptor >= 0)
        close(descriptor);
}

bool spool_job_is_over(const spool *from)
{
    return from->job->phase != GB_JOB_RUNNING ||
           (!process_is_alive(&from->job->owner) && !process_is_alive(&from->job->worker));
}

void spool_note_death(const spool *from)
{
    int signal = from->job->ended_ns == 0 ? process_fatal_signal(&from->first) : 0;
    if (signal != 0) {
        from->job->wait_status = W_EXITCODE(0, signal);
        from->job->ended_ns = gb_now_ns();
    }
}

bool spool_was_deleted(const spool *from)
{
    struct stat held, named;
    return fstat(from->folder, &held) != 0 || held.st_nlink == 0 || stat(from->path, &named) != 0 ||
           held.st_ino != named.st_ino;
}

file_names spool_streams(const spool *from)
{
    file_names names = list_files(from, STREAM_NAME GB_STREAM_SUFFIX);
    each (name, names)
        *strrchr(*name, '.') = '\0';
    return names;
}

void spool_remove(const spool *locked)
{
    char folder[PATH_MAX];
    if (spool_was_deleted(locked) || realpath(locked->path, folder) == NULL)
        return;
    remove_files(locked);
    unlink(locked->path); /* fails unless it is a link */
    rmdir(folder);
}

void spool_remove_if_empty(const spool *locked)
{
    if (!has_files(locked, "!(.|..)"))
        spool_remove(locked);
}

void spool_close(spool *from)
{
    if (from->job != NULL)
        munmap(from->job, sizeof *from->job);
    if (from->folder >= 0)
        close(from->folder);
    from->job = NULL;
    from->folder = -1;
    from->is_locked = false;
}
