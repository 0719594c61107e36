/* A stand-in for libcupti.so.13. It delivers each buffer in reverse, behind a record of a kind that
 * nobody knows. From the environment:
 *
 *     STAND_IN_VERSION    what cuptiGetVersion says
 *     STAND_IN_FAILS      a function that returns CUPTI_ERROR_NOT_SUPPORTED
 *     STAND_IN_HANGS      if set, a flush never returns
 *     STAND_IN_ENDS_EARLY if set, an exit handler from the first callback makes later flushes crash
 *     STAND_IN_IGNORES    the number of a callback domain, or a driver's function, that never calls
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cupti/stand_in.h"

enum {
    MOST_RECORDS = 1000,
    UNKNOWN_KIND = 9999,
};

static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
#include "driver_calls.inc"
};

static CUpti_CallbackFunc subscriber;
static bool wanted_callbacks[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];
static bool wanted_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static any_record pending[MOST_RECORDS];
static size_t pending_count;
static _Atomic size_t dropped;
static _Atomic bool has_ended;

static CUptiResult outcome(const char *function)
{
    const char *failing = getenv("STAND_IN_FAILS");
    return failing != NULL && strcmp(failing, function) == 0 ? CUPTI_ERROR_NOT_SUPPORTED
                                                             : CUPTI_SUCCESS;
}

static void deliver(void)
{
    uint8_t *buffer;
    size_t size, most;
    if (pending_count == 0)
        return;
    request_buffer(&buffer, &size, &most);
    any_record *next = (any_record *)buffer;
    if ((uintptr_t)buffer % ACTIVITY_RECORD_ALIGNMENT != 0 || size < sizeof pending + sizeof *next)
        abort();
    memset(next, 0xee, sizeof *next);
    next++->any.kind = (CUpti_ActivityKind)UNKNOWN_KIND;
    while (pending_count > 0)
        *next++ = pending[--pending_count];
    complete_buffer(NULL, 0, buffer, size, (size_t)((uint8_t *)next - buffer));
}

static void add_record(const any_record *record)
{
    pthread_mutex_lock(&lock);
    if (wanted_kinds[record->any.kind])
        pending[pending_count++] = *record;
    if (pending_count == MOST_RECORDS)
        deliver();
    pthread_mutex_unlock(&lock);
}

static void end(void)
{
    has_ended = true;
}

static bool is_ignored(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *ignored = getenv("STAND_IN_IGNORES");
    return ignored != NULL &&
           (strtoul(ignored, NULL, 10) == domain ||
            (domain == CUPTI_CB_DOMAIN_DRIVER_API && strcmp(ignored, names[id]) == 0));
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    static atomic_flag has_begun = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_begun) && getenv("STAND_IN_ENDS_EARLY") != NULL)
        atexit(end);
    if (wanted_callbacks[domain][id] && !is_ignored(domain, id))
        subscriber(NULL, domain, id, data);
}

void stand_in_drop(size_t count)
{
    dropped += count;
}

void stand_in_give_up(const char *message)
{
    call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
              &(CUpti_StateData){.notification = {CUPTI_ERROR_HARDWARE, message}});
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    const char *chosen = getenv("STAND_IN_VERSION");
    *version = chosen != NULL ? (uint32_t)strtoul(chosen, NULL, 10) : CUPTI_API_VERSION;
    return outcome(__func__);
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "CUPTI_ERROR_NOT_SUPPORTED";
    return result == CUPTI_ERROR_NOT_SUPPORTED ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetLastError(void)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *time_ns)
{
    *time_ns = stand_in_now_ns();
    return outcome(__func__);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    static const tool self = {call_back, add_record};
    (void)data;
    if (stand_in_tool != NULL)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    stand_in_tool = outcome(__func__) == CUPTI_SUCCESS ? &self : NULL;
    subscriber = callback;
    *handle = (CUpti_SubscriberHandle)&subscriber;
    return outcome(__func__);
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    if (handle != (CUpti_SubscriberHandle)&subscriber)
        return CUPTI_ERROR_INVALID_PARAMETER;
    stand_in_tool = NULL;
    memset(wanted_callbacks, 0, sizeof wanted_callbacks);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = names[id];
    return outcome(__func__);
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (handle != (CUpti_SubscriberHandle)&subscriber)
        return CUPTI_ERROR_INVALID_PARAMETER;
    wanted_callbacks[domain][id] = enable;
    return outcome(__func__);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    request_buffer = request;
    complete_buffer = complete;
    return outcome(__func__);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    wanted_kinds[kind] = outcome(__func__) == CUPTI_SUCCESS;
    return outcome(__func__);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    wanted_kinds[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    (void)flags;
    if (has_ended)
        abort();
    while (getenv("STAND_IN_HANGS") != NULL)
        pause();
    pthread_mutex_lock(&lock);
    if (outcome(__func__) == CUPTI_SUCCESS)
        deliver();
    pthread_mutex_unlock(&lock);
    return outcome(__func__);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, CUpti_Activity **record)
{
    uint8_t *next = *record != NULL ? (uint8_t *)*record + sizeof(any_record) : buffer;
    if (next >= buffer + size)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return outcome(__func__);
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    (void)context, (void)stream;
    *count = atomic_exchange(&dropped, 0);
    return outcome(__func__);
}
