#include "probes/gpu/cupti/activity.h"

#include <sched.h>
#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/gpu/cupti/library.h"
#include "probes/gpu/cupti/origins.h"
#include "probes/spool/phase.h"

enum {
    BUFFER_SIZE = 1 << 20, /* some five thousand kernels */
    CLOCK_SAMPLES = 3,
    CLOCK_STEP_NS = 100 * 1000, /* a smaller change of the offset is an error of measurement */
};

/* CUPTI_ACTIVITY_KIND_KERNEL would make the job's kernels run one at a time. */
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET,
};
static size_t enabled_kinds;

/* What to add to CUPTI's time, the wall clock, to get ours. They run at one rate, so this changes
 * only when the wall clock is set. Giving CUPTI our clock would change it for the job too. */
static _Atomic uint64_t clock_offset_ns;

/* A profiler that handover.h does not see can take the buffers or turn records off, unannounced.
 * Anything that may be an expected kernel is set against them, so a shortfall is a lower bound. */
static _Atomic uint64_t kernels_expected, kernels_accounted_for;
static _Atomic int buffers_lent, buffers_being_read;
static _Atomic bool was_taken;
static _Atomic bool has_skipped; /* the rest of a buffer, which explains a shortfall too */

static bool compare_clocks(void)
{
    uint64_t offset_ns = 0, error_ns = UINT64_MAX;
    for (int i = 0; i < CLOCK_SAMPLES; i++) {
        uint64_t theirs_ns = 0, before_ns = gb_now_ns();
        if (!GB_CUPTI(cuptiGetTimestamp, &theirs_ns))
            return false;
        uint64_t half_ns = (gb_now_ns() - before_ns) / 2;
        if (half_ns < error_ns) {
            error_ns = half_ns;
            offset_ns = before_ns + half_ns - theirs_ns;
        }
    }
    if ((uint64_t)llabs((int64_t)(offset_ns - clock_offset_ns)) > CLOCK_STEP_NS + error_ns)
        clock_offset_ns = offset_ns;
    return true;
}

/* An array is in the device's memory. */
static const char *direction_of(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return "host to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return "device to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return "device to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "host to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return "peer to peer";
    default:
        return "unknown direction";
    }
}

typedef struct decoded {
    gb_gpu_work_record work; /* in CUPTI's time, and with no origin */
    uint32_t correlation;
    const char *name; /* NULL for a record of another kind */
} decoded;

/* The kinds of record have these fields in common, but not in the same places. */
#define DECODED(record, work_kind, size, text) \
    ((decoded){{.begin_ns = (record)->start,   \
                .end_ns = (record)->end,       \
                .bytes = (size),               \
                .kind = (work_kind),           \
                .device = (record)->deviceId,  \
                .stream = (record)->streamId}, \
               (record)->correlationId,        \
               (text)})

/* Later versions of these structures only add to their ends. */
static decoded decode(const CUpti_Activity *record)
{
    const CUpti_ActivityKernel10 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy6 *copy = (const void *)record;
    const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return DECODED(kernel, GB_GPU_KERNEL, 0, kernel->name != NULL ? kernel->name : "(unnamed)");
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return DECODED(copy, GB_GPU_COPY, copy->bytes, direction_of(copy->copyKind));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return DECODED(peer_copy, GB_GPU_COPY, peer_copy->bytes, direction_of(peer_copy->copyKind));
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return DECODED(fill, GB_GPU_MEMSET, fill->bytes, "memset");
    default:
        return (decoded){0};
    }
}

/* Returns false for work that has no times: it had not ended, or the device had no room for them.
 */
static bool record_work(decoded *found)
{
    gb_gpu_work_record *work = &found->work;
    if (work->begin_ns == 0 || work->end_ns < work->begin_ns)
        return false;
    gb_gpu_origin origin = gb_origin_recall(found->correlation);
    uint64_t offset_ns = clock_offset_ns;
    work->begin_ns += offset_ns;
    work->end_ns += offset_ns;
    work->launch_ns = origin.launch_ns;
    work->graph = origin.graph;
    work->position = origin.position;
    work->thread = origin.thread;
    gb_host->record_work(work, found->name);
    return true;
}

/* Returns how many records were lost. What follows an incomplete one cannot be reached, or counted.
 */
static uint64_t read_buffer(uint8_t *buffer, size_t size)
{
    uint64_t lost = 0;
    CUpti_Activity *record = NULL;
    CUptiResult result;
    while ((result = cuptiActivityGetNextRecord(buffer, size, &record)) == CUPTI_SUCCESS) {
        decoded found = decode(record);
        kernels_accounted_for += found.name != NULL && found.work.kind == GB_GPU_KERNEL;
        lost += found.name != NULL && !record_work(&found);
    }
    if (result == CUPTI_ERROR_MAX_LIMIT_REACHED)
        return lost;
    has_skipped = true;
    if (result != CUPTI_ERROR_INVALID_KIND)
        gb_cupti_succeeded("cuptiActivityGetNextRecord", result);
    return lost + 1;
}

static void record_drops(uint64_t count)
{
    kernels_accounted_for += count;
    if (count > 0)
        gb_host->record_health(count, NULL);
}

static void ask_for_drops(void)
{
    size_t dropped = 0;
    if (GB_CUPTI(cuptiActivityGetNumDroppedRecords, NULL, 0, &dropped))
        record_drops(dropped);
}

void gb_activity_expect_kernel(void)
{
    kernels_expected++;
}

static uint64_t kernels_due(uint64_t expected)
{
    uint64_t accounted_for = kernels_accounted_for;
    return expected > accounted_for ? expected - accounted_for : 0;
}

/* Records that are due lie in our buffers. One more is allowed for those that are yet to be made.
 * Once they go elsewhere, a flush would call the other profiler's functions. */
void gb_activity_flush(void)
{
    uint64_t expected = kernels_expected;
    if (was_taken || !GB_CUPTI(cuptiActivityFlushAll, 0))
        return;
    ask_for_drops();
    uint64_t room = (uint64_t)(buffers_lent + 1) * (BUFFER_SIZE / sizeof(CUpti_ActivityKernel10));
    if (kernels_due(expected) > room && !has_skipped) {
        was_taken = true;
        gb_cupti_was_taken();
    }
}

void gb_activity_flush_all(void)
{
    uint64_t expected = kernels_expected;
    if (!was_taken) {
        if (!GB_CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED))
            return;
        ask_for_drops();
    }
    while (buffers_being_read > 0) /* CUPTI's own thread may be delivering one */
        sched_yield();
    uint64_t missing = kernels_due(expected);
    if (missing > 0 && !has_skipped)
        gb_cupti_was_taken();
    record_drops(missing);
}

/* Without a buffer, CUPTI drops records and counts them. malloc's alignment is enough for it. */
static void CUPTIAPI provide_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    GB_KEEP_ERRNO;
    *buffer = calloc(1, BUFFER_SIZE);
    *size = *buffer != NULL ? BUFFER_SIZE : 0;
    *most_records = 0;
    buffers_lent += *buffer != NULL;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)context, (void)stream, (void)size;
    GB_KEEP_ERRNO;
    if (gb_is_watching && used > 0) {
        buffers_being_read++;
        compare_clocks();
        uint64_t lost = read_buffer(buffer, used);
        if (lost > 0)
            gb_host->record_health(lost, NULL);
        ask_for_drops();
        buffers_being_read--;
    }
    buffers_lent -= buffer != NULL;
    free(buffer);
}

bool gb_activity_enable(void)
{
    if (!GB_CUPTI(cuptiActivityRegisterCallbacks, provide_buffer, take_buffer))
        return false;
    for (; enabled_kinds < sizeof kinds / sizeof *kinds; enabled_kinds++)
        if (!GB_CUPTI(cuptiActivityEnable, kinds[enabled_kinds]))
            return false;
    return compare_clocks();
}

void gb_activity_disable(void)
{
    while (enabled_kinds > 0)
        GB_CUPTI(cuptiActivityDisable, kinds[--enabled_kinds]);
}
