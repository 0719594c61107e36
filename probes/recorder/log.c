/* A stream is a series of mapped segments.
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

typedef struct stream {
    segment *_Atomic current;
    gb_stream_page *_Atomic page;
    gb_stream_page *last_page; /* an earlier block's, which the next replaces at the same address */
    _Atomic bool abandoned;    /* the process could not join the job, or the block is over */
    _Atomic uint64_t dropped;
    _Atomic uint64_t retry_at; /* the count of dropped records at which to ask for space again */
    pthread_mutex_t lock;      /* for beginning a segment */
    gb_spool_path name;
    segment segments[MAX_MAPPED];
} stream;

/* A process in a job and in a block writes each record to both. */
static stream job_stream, block_stream;

static gb_job_page *_Atomic block_page; /* NULL outside a block */
static gb_spool_path block_spool;

static void forget_stream(stream *parents)
{
    if (parents->name[0] != '\0' || parents->last_page != NULL)
        memset(parents, 0, sizeof *parents);
    pthread_mutex_init(&parents->lock, NULL);
}

/* A forked child has none of the mappings, and begins a stream of its own at its first event. */
static void forget_streams(void)
{
    forget_stream(&job_stream);
    forget_stream(&block_stream);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_streams);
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

/* Call it with the offset of a claim that did not fit. It is within CAPACITY for exactly one. */
static void seal(segment *full, uint64_t offset)
{
    if (offset > CAPACITY)
        return;
    store_header(full->base + offset, GB_SEGMENT_SIZE - offset, GB_RECORD_SEAL);
    release(full, GB_SEGMENT_SIZE - offset);
}

/* Names the stream, and counts this process in. */
static bool join(stream *to)
{
    if (to == &job_stream)
        gb_job_spool(to->name);
    else
        memcpy(to->name, block_spool, sizeof to->name);
    /* exec keeps the process id, so the time is part of the name. */
    size_t used = strlen(to->name);
    snprintf(to->name + used, sizeof to->name - used, "/%016" PRIx64 "-%d", gb_now_ns(), getpid());
    if (to == &job_stream)
        return gb_job_join();
    if (!gb_log_is_in_block())
        return false;
    block_page->joined++;
    return true;
}

static bool create_stream(stream *to)
{
    if (to->name[0] == '\0')
        to->abandoned = !join(to);
    char path[sizeof to->name + sizeof GB_STREAM_SUFFIX];
    snprintf(path, sizeof path, "%s" GB_STREAM_SUFFIX, to->name);
    gb_stream_page *page = to->abandoned ? NULL : gb_job_create_stream(path);
    if (page == NULL)
        return false;
    page->dropped = to->dropped;
    to->page = to->last_page = gb_replace_mapping(to->last_page, page, sizeof *page);
    return true;
}

/* The collector unlinks what it has stored. If it is dead, the disk must not fill for our sake. */
static bool is_too_far_ahead(const stream *to)
{
    if (to->page->segments < GB_MOST_UNSTORED_SEGMENTS)
        return false;
    char path[sizeof to->name + 16];
    snprintf(path, sizeof path, "%s.%" PRIu32, to->name,
             to->page->segments - GB_MOST_UNSTORED_SEGMENTS);
    return access(path, F_OK) == 0;
}

static bool begin_segment(stream *to)
{
    segment *slot = to->segments;
    while (slot < to->segments + MAX_MAPPED && slot->base != NULL)
        slot++;
    char path[sizeof to->name + 16], *base;
    snprintf(path, sizeof path, "%s.%" PRIu32, to->name, to->page->segments);
    if (slot == to->segments + MAX_MAPPED || is_too_far_ahead(to) ||
        (base = gb_map_new_file(path, GB_SEGMENT_SIZE, false)) == NULL)
        return false;
    to->page->segments++;
    slot->base = base;
    slot->released = 0;
    /* From here on, even a writer that remembers this slot's last use may write. */
    slot->claimed = 0;
    to->current = slot;
    return true;
}

typedef struct room_request {
    stream *in;
    bool has_room; /* the answer: there is now a segment that may have room */
} room_request;

static void make_room_locked(void *argument)
{
    room_request *request = argument;
    stream *to = request->in;
    pthread_mutex_lock(&to->lock);
    segment *current = to->current;
    request->has_room = (current != NULL && current->claimed <= CAPACITY) ||
                        ((to->page != NULL || create_stream(to)) && begin_segment(to));
    if (!request->has_room)
        to->retry_at = to->dropped + MIN(to->dropped + 1, MOST_DROPS_BETWEEN_RETRIES);
    pthread_mutex_unlock(&to->lock);
}

/* The private stack also holds signals back, so a handler that records, as _exit does, never finds
 * its own thread holding the lock. */
GB_NOINLINE static bool make_room(stream *to)
{
    if (to->abandoned || to->dropped < to->retry_at)
        return false;
    GB_KEEP_ERRNO;
    GB_NO_CANCELLATION;
    room_request request = {to, false};
    return gb_call_on_private_stack(make_room_locked, &request) && request.has_room;
}

/* Returns `size` bytes of the segment `*target`, or NULL if there is no space to be had. */
static char *claim(stream *to, size_t size, segment **target)
{
    do {
        *target = to->current;
        if (*target == NULL)
            continue;
        uint64_t offset = atomic_fetch_add(&(*target)->claimed, size);
        if (offset + size <= CAPACITY)
            return (*target)->base + offset;
        seal(*target, offset);
    } while (make_room(to));
    return NULL;
}

static void count_loss(stream *in)
{
    gb_stream_page *page = in->page;
    in->dropped++;
    if (page != NULL)
        page->dropped++;
}

static inline gb_reservation reserve(stream *to, size_t size)
{
    segment *target;
    char *record = claim(to, size, &target);
    if (record == NULL) {
        count_loss(to);
        return (gb_reservation){0};
    }
    store_header(record, size, GB_RECORD_UNCOMMITTED);
    atomic_signal_fence(memory_order_seq_cst); /* a kill must not find a body with no size */
    return (gb_reservation){record + HEADER_SIZE, (uint32_t)size, (uint16_t)(target - to->segments),
                            to == &block_stream};
}

static inline void commit(gb_reservation reserved, gb_record_kind kind)
{
    stream *to = reserved.is_in_block ? &block_stream : &job_stream;
    store_header(reserved.body - HEADER_SIZE, reserved.size, kind);
    release(&to->segments[reserved.slot], reserved.size);
    /* The next commit would otherwise wait for its bytes to come from memory. */
    __builtin_prefetch(reserved.body + reserved.size + CACHE_LINE, 1);
}

GB_HOT gb_reservation gb_log_begin(size_t body_size)
{
    size_t size =
        (HEADER_SIZE + body_size + GB_RECORD_ALIGNMENT - 1) & -(size_t)GB_RECORD_ALIGNMENT;
    gb_reservation reserved = {0};
    if (job_stream.current != NULL || gb_job_exists())
        reserved = reserve(&job_stream, size);
    return reserved.body == NULL && gb_log_is_in_block() ? reserve(&block_stream, size) : reserved;
}

GB_NOINLINE static void copy_to_block(gb_reservation original, gb_record_kind kind)
{
    gb_reservation copy = reserve(&block_stream, original.size);
    if (copy.body == NULL)
        return;
    memcpy(copy.body, original.body, original.size - HEADER_SIZE);
    commit(copy, kind);
}

GB_HOT void gb_log_commit(gb_reservation reserved, gb_record_kind kind)
{
    if (!reserved.is_in_block && gb_log_is_in_block())
        copy_to_block(reserved, kind);
    commit(reserved, kind);
}

void gb_log_finish(void)
{
    if (job_stream.page != NULL)
        job_stream.page->finished = true;
}

bool gb_log_is_in_block(void)
{
    const gb_job_page *page = block_page;
    return page != NULL && page->phase == GB_JOB_RUNNING;
}

/* A writer that is late finds the segment full, and then that no other can be begun. */
void gb_log_set_block(gb_job_page *page, const char *spool)
{
    GB_NO_SIGNALS;
    stream *to = &block_stream;
    pthread_mutex_lock(&to->lock);
    segment *last = atomic_exchange(&to->current, NULL);
    if (last != NULL)
        seal(last, atomic_fetch_add(&last->claimed, GB_SEGMENT_SIZE));
    to->page = NULL;
    to->name[0] = '\0';
    to->abandoned = false;
    to->dropped = to->retry_at = 0;
    snprintf(block_spool, sizeof block_spool, "%s", page != NULL ? spool : "");
    block_page = page;
    pthread_mutex_unlock(&to->lock);
}
