#include "probes/recorder/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A job's ThreadSanitizer takes mmap for a write, and cannot see the atomics that order ours. */
static void *map_descriptor(int descriptor, size_t size)
{
    void *mapping = (void *)syscall(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE),
                                    (long)MAP_SHARED, (long)descriptor, 0L);
    return mapping != MAP_FAILED ? mapping : NULL;
}

/* Allocating past `ulimit -f` would kill the job with SIGXFSZ. */
static bool within_size_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/* Only for speed. Pages that are written so come in groups, each of which then takes one page
 * fault. Larger groups are slower again: ext4 may go over a whole group for each of its pages. */
static void fill_page_cache(int descriptor, size_t size)
{
    static char zeros[64 * 1024];
    for (size_t done = 0; done + sizeof zeros <= size; done += sizeof zeros)
        if (pwrite(descriptor, zeros, sizeof zeros, (off_t)done) < 0)
            return;
}

void *gb_map_new_file(const char *path, size_t size, bool locked)
{
    if (!within_size_limit(size))
        return NULL;
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return NULL;
    fchmod(descriptor, 0600); /* whatever the job's umask */
    void *mapping = NULL;
    if ((!locked || flock(descriptor, LOCK_EX | LOCK_NB) == 0) &&
        posix_fallocate(descriptor, 0, (off_t)size) == 0) {
        fill_page_cache(descriptor, size);
        mapping = map_descriptor(descriptor, size);
    }
    if (mapping == NULL)
        unlink(path);
    else
        madvise(mapping, size, MADV_DONTFORK);
    close(descriptor);
    return mapping;
}

void *gb_map_file(const char *path, size_t size)
{
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    void *mapping = NULL;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        (size_t)status.st_size >= size)
        mapping = map_descriptor(descriptor, size);
    close(descriptor);
    return mapping;
}

void *gb_replace_mapping(void *old, void *fresh, size_t size)
{
    bool is_moved =
        old != NULL && mremap(fresh, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, old) == old;
    return is_moved ? old : fresh;
}
