#include "src/collect/spool/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HEADER_SIZE = sizeof(uint64_t),
    LONGEST_HOLE = 4096, /* bytes of claimed but unwritten records; a longer hole is damage */
    MOST_MISSING_SEGMENTS = 1 << 16, /* past this, it is the page's count that is damaged */
};

typedef struct file_name {
    char text[96];
} file_name;

static file_name page_name(const stream *from)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%s" GB_STREAM_SUFFIX, from->name);
    return name;
}

static file_name segment_name(const stream *from, uint32_t segment)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%s.%" PRIu32, from->name, segment);
    return name;
}

bool stream_open(stream *opened, const spool *home, const char *name)
{
    *opened = (stream){.home = home};
    snprintf(opened->name, sizeof opened->name, "%s", name);
    opened->page = spool_map(home, page_name(opened).text, sizeof *opened->page, false);
    if (opened->page != NULL && opened->page->magic == GB_SPOOL_MAGIC)
        return true;
    stream_close(opened);
    return false;
}

bool stream_is_live(const stream *from)
{
    if (from->page->finished)
        return false;
    int descriptor = openat(from->home->folder, page_name(from).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) /* the file has been deleted or shut away, but the writer has it mapped */
        return process_identify((int)from->page->pid).pid != 0;
    bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
    close(descriptor);
    return is_locked;
}

static void unmap_segment(stream *from)
{
    if (from->mapping != NULL)
        munmap((void *)from->mapping, GB_SEGMENT_SIZE);
    from->mapping = NULL;
}

static void leave_segment(stream *from)
{
    unmap_segment(from);
    from->segment++;
    from->offset = 0;
}

/* Maps the current segment, skipping any that are missing. Returns false if the writer has not
 * begun another, or if a running job's folder is shut for now. */
static bool enter_segment(stream *from, bool is_live)
{
    for (int missing = 0; from->mapping == NULL; missing++) {
        if (from->segment >= from->page->segments || missing == MOST_MISSING_SEGMENTS)
            return false;
        errno = 0;
        from->mapping =
            spool_map(from->home, segment_name(from, from->segment).text, GB_SEGMENT_SIZE, false);
        if (from->mapping == NULL && errno == EACCES && is_live)
            return false;
        if (from->mapping == NULL) {
            from->has_gaps = true;
            leave_segment(from);
        }
    }
    return true;
}

bool stream_next(stream *from, bool is_live, record *next)
{
    size_t hole = 0;
    while (enter_segment(from, is_live)) {
        if (from->offset > GB_SEGMENT_SIZE - HEADER_SIZE) {
            leave_segment(from);
            continue;
        }
        const char *start = from->mapping + from->offset;
        uint64_t header =
            atomic_load_explicit((const _Atomic uint64_t *)start, memory_order_acquire);
        uint32_t kind = (uint32_t)(header >> 32);
        size_t size = header != 0 ? (uint32_t)header : HEADER_SIZE;
        if (kind == GB_RECORD_UNCOMMITTED && is_live)
            return false;
        from->has_gaps |= header != 0 && hole >= LONGEST_HOLE;
        hole = header != 0 ? 0 : hole + HEADER_SIZE;
        if (kind >= GB_RECORD_KINDS || size < HEADER_SIZE || size % GB_RECORD_ALIGNMENT != 0 ||
            size > GB_SEGMENT_SIZE - from->offset) {
            from->has_gaps = true;
            leave_segment(from);
            continue;
        }
        from->offset += size;
        if (kind != GB_RECORD_UNCOMMITTED && kind != GB_RECORD_SEAL) {
            *next = (record){kind, start + HEADER_SIZE, size - HEADER_SIZE};
            return true;
        }
    }
    return false;
}

void stream_discard_read(stream *from)
{
    for (; from->unlinked < from->segment; from->unlinked++)
        unlinkat(from->home->folder, segment_name(from, from->unlinked).text, 0);
}

void stream_discard_all(stream *from)
{
    stream_discard_read(from);
    unlinkat(from->home->folder, page_name(from).text, 0);
}

void stream_close(stream *from)
{
    unmap_segment(from);
    if (from->page != NULL)
        munmap((void *)from->page, sizeof *from->page);
    from->page = NULL;
}
