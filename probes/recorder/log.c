/* The log is a series of mapped segments.
 *
 * A writer claims bytes of the current segment with one atomic add, and releases them with another
 * when it has written them. Whoever releases a segment's last byte unmaps it, so a slow writer
 * never loses its memory, and a fast one never waits for it. */
#include "probes/recorder/log.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "probes/base/guest.h"
#include "probes/base/private_stack.h"
#include "probes/recorder/files.h"
#include "probes/recorder/job.h"
#include "probes/spool/phase.h"

enum {
    CACHE_LINE = 64,
    HEADER_SIZE = sizeof(uint64_t),
    CAPACITY = GB_SEGMENT_SIZE - HEADER_SIZE, /* leaves room for the seal */
    MAX_MAPPED = 256,                         /* each stalled writer can pin one segment */
    MOST_DROPS_BETWEEN_RETRIES = 4096,
};

typedef struct segment {
    _Atomic uint64_t claimed;
    _Atomic uint64_t released;
    char *_Atomic base; /* NULL when this slot is free */
} segment;

static struct stream {
    segment *_Atomic current;
    gb_stream_page *_Atomic page;
    _Atomic bool abandoned; /* the process could not join the job */
    _Atomic uint64_t dropped;
    _Atomic uint64_t retry_at; /* the count of dropped records at which to ask for space again */
    pthread_mutex_t lock;      /* for beginning a segment */
    gb_spool_path name;
    segment segments[MAX_MAPPED];
} stream;

/* A forked child has none of the mappings, and begins a stream of its own at its first event. */
static void forget_stream(void)
{
    if (stream.name[0] != '\0')
        memset(&stream, 0, sizeof stream);
    pthread_mutex_init(&stream.lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_stream);
}

static void store_header(char *record, size_t size, gb_record_kind kind)
{
    atomic_store_explicit((_Atomic uint64_t *)record, (uint64_t)kind << 32 | size,
                          memory_order_release);
}

static void release(segment *target, size_t size)
{
    if (atomic_fetch_add(&target->released, size) + size < GB_SEGMENT_SIZE)
        return;
    munmap(target->base, GB_SEGMENT_SIZE);
    target->base = NULL;
}

static bool create_stream(void)
{
    if (stream.name[0] == '\0') {
        /* exec keeps the process id, so the time is part of the name. */
        gb_job_spool(stream.name);
        size_t used = strlen(stream.name);
        snprintf(stream.name + used, sizeof stream.name - used, "/%016" PRIx64 "-%d", gb_now_ns(),
                 getpid());
        stream.abandoned = !gb_job_join();
    }
    char path[sizeof stream.name + sizeof GB_STREAM_SUFFIX];
    snprintf(path, sizeof path, "%s" GB_STREAM_SUFFIX, stream.name);
    gb_stream_page *page = stream.abandoned ? NULL : gb_job_create_stream(path);
    if (page != NULL)
        page->dropped = stream.dropped;
    stream.page = page;
    return page != NULL;
}

/* The collector unlinks what it has stored. If it is dead, the disk must not fill for our sake. */
static bool is_too_far_ahead(const gb_stream_page *page)
{
    if (page->segments < GB_MOST_UNSTORED_SEGMENTS)
        return false;
    char path[sizeof stream.name + 16];
    snprintf(path, sizeof path, "%s.%" PRIu32, stream.name,
             page->segments - GB_MOST_UNSTORED_SEGMENTS);
    return access(path, F_OK) == 0;
}

static bool begin_segment(gb_stream_page *page)
{
    segment *slot = stream.segments;
    while (slot < stream.segments + MAX_MAPPED && slot->base != NULL)
        slot++;
    char path[sizeof stream.name + 16], *base;
    snprintf(path, sizeof path, "%s.%" PRIu32, stream.name, page->segments);
    if (slot == stream.segments + MAX_MAPPED || is_too_far_ahead(page) ||
        (base = gb_map_new_file(path, GB_SEGMENT_SIZE, false)) == NULL)
        return false;
    page->segments++;
    slot->base = base;
    slot->released = 0;
    /* From here on, even a writer that remembers this slot's last use may write. */
    slot->claimed = 0;
    stream.current = slot;
    return true;
}

/* Sets the bool at `result` if there is now a segment that may have room. */
static void make_room_locked(void *result)
{
    pthread_mutex_lock(&stream.lock);
    segment *current = stream.current;
    bool has_room = (current != NULL && current->claimed <= CAPACITY) ||
                    ((stream.page != NULL || create_stream()) && begin_segment(stream.page));
    if (!has_room)
        stream.retry_at = stream.dropped + MIN(stream.dropped + 1, MOST_DROPS_BETWEEN_RETRIES);
    pthread_mutex_unlock(&stream.lock);
    *(bool *)result = has_room;
}

/* The private stack also holds signals back, so a handler that records, as _exit does, never finds
 * its own thread holding the lock. */
__attribute__((noinline)) static bool make_room(void)
{
    if (stream.abandoned || stream.dropped < stream.retry_at)
        return false;
    GB_KEEP_ERRNO;
    GB_NO_CANCELLATION;
    bool has_room = false;
    return gb_call_on_private_stack(make_room_locked, &has_room) && has_room;
}

/* Returns `size` bytes of the segment `*target`, or NULL if there is no space to be had. */
static char *claim(size_t size, segment **target)
{
    do {
        *target = stream.current;
        if (*target == NULL)
            continue;
        uint64_t offset = atomic_fetch_add(&(*target)->claimed, size);
        if (offset + size <= CAPACITY)
            return (*target)->base + offset;
        if (offset <= CAPACITY) { /* true for exactly one writer */
            store_header((*target)->base + offset, GB_SEGMENT_SIZE - offset, GB_RECORD_SEAL);
            release(*target, GB_SEGMENT_SIZE - offset);
        }
    } while (make_room());
    return NULL;
}

gb_reservation gb_log_begin(size_t body_size)
{
    size_t size =
        (HEADER_SIZE + body_size + GB_RECORD_ALIGNMENT - 1) & -(size_t)GB_RECORD_ALIGNMENT;
    segment *target;
    char *record = claim(size, &target);
    if (record == NULL) {
        stream.dropped++;
        if (stream.page != NULL)
            stream.page->dropped++;
        return (gb_reservation){0};
    }
    store_header(record, size, GB_RECORD_UNCOMMITTED);
    atomic_signal_fence(memory_order_seq_cst); /* a kill must not find a body with no size */
    return (gb_reservation){record + HEADER_SIZE, (uint32_t)size,
                            (uint32_t)(target - stream.segments)};
}

void gb_log_commit(gb_reservation reserved, gb_record_kind kind)
{
    store_header(reserved.body - HEADER_SIZE, reserved.size, kind);
    release(&stream.segments[reserved.slot], reserved.size);
    /* The next commit would otherwise wait for its bytes to come from memory. */
    __builtin_prefetch(reserved.body + reserved.size + CACHE_LINE, 1);
}

void gb_log_finish(void)
{
    if (stream.page != NULL)
        stream.page->finished = true;
}
