/* Subscribes to CUPTI, or records why it cannot. */
#include "probes/gpu/cupti/library.h"

#include <stdarg.h>
#include <stdio.h>

#include "probes/base/guest.h"
#include "probes/gpu/cupti/activity.h"
#include "probes/gpu/cupti/calls.h"
#include "probes/gpu/cupti/flusher.h"
#include "probes/gpu/cupti/handover.h"

/* Versions are written xxyyzz. In these, the fields that activity.c reads lie in the same places:
 * compare the headers before you raise the limit. */
enum {
    OLDEST_VERSION = 130000,
    NEWEST_VERSION = 130599,
};

const gb_gpu_host *gb_host;
_Atomic bool gb_is_watching;

static CUpti_SubscriberHandle subscriber;

/* Only the first problem is told: later ones tend to follow from it. Returns false. */
__attribute__((format(printf, 1, 2))) static bool report(const char *format, ...)
{
    static atomic_flag has_reported = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_reported))
        return false;
    char problem[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    gb_host->record_health(0, problem);
    return false;
}

static const char *name_of(CUptiResult result)
{
    const char *name = NULL;
    return cuptiGetResultString(result, &name) == CUPTI_SUCCESS && name != NULL ? name : "an error";
}

bool gb_cupti_succeeded(const char *function, CUptiResult result)
{
    if (result == CUPTI_SUCCESS)
        return true;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return report("another profiler already owns CUPTI");
    bool may_be_driver =
        !gb_is_watching && (result == CUPTI_ERROR_NOT_INITIALIZED || result == CUPTI_ERROR_UNKNOWN);
    return report("CUPTI failed: %s returned %s (%d)%s", function, name_of(result), (int)result,
                  may_be_driver ? ", as it does without a driver for CUDA 13" : "");
}

static bool has_known_layouts(void)
{
    uint32_t version = 0;
    return GB_CUPTI(cuptiGetVersion, &version) &&
           ((version >= OLDEST_VERSION && version <= NEWEST_VERSION) ||
            report("the job's CUPTI has version %u, and graphbloat can read the records of "
                   "%d to %d only",
                   version, OLDEST_VERSION, NEWEST_VERSION));
}

/* CUPTI has shut itself down, and any further call would start it again. */
static void on_fatal_error(const CUpti_StateData *state)
{
    const char *message = state->notification.message;
    gb_is_watching = false;
    gb_host->graphs->unwatched();
    report("CUPTI gave up with error %d: %s", (int)state->notification.result,
           message != NULL ? message : "it gave no reason");
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    if (!gb_is_watching || data == NULL)
        return;
    GB_KEEP_ERRNO;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        gb_on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        gb_on_resource(id, data);
    else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR)
        on_fatal_error(data);
}

void gb_cupti_was_taken(void)
{
    report("another profiler, such as torch.profiler, took CUPTI over, so the GPU's figures end "
           "there. Run without it to see the whole job");
}

/* The job's own profiler must work as it does unwatched, so it gets CUPTI as if we had never been
 * there. Its other threads wait here until then. */
static void hand_over(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!gb_is_watching)
        return;
    GB_KEEP_ERRNO;
    pthread_mutex_lock(&lock);
    if (gb_is_watching) {
        gb_cupti_was_taken();
        gb_host->graphs->unwatched();
        gb_activity_disable();
        gb_flusher_finish();
        GB_CUPTI(cuptiUnsubscribe, subscriber);
        gb_is_watching = false;
    }
    pthread_mutex_unlock(&lock);
}

static void stop_watching(void)
{
    gb_is_watching = false;
}

static bool start_threads(void)
{
    return (pthread_atfork(NULL, NULL, stop_watching) == 0 && gb_flusher_start()) ||
           report("the thread that fetches CUPTI's records cannot be started");
}

GB_EXPORT gb_cupti_entry gb_cupti_start;

/* Subscribing comes first: it is how CUPTI's clients learn of each other. */
void gb_cupti_start(const gb_gpu_host *host)
{
    gb_host = host;
    if (!has_known_layouts() || !GB_CUPTI(cuptiSubscribe, &subscriber, on_callback, NULL))
        return;
    if (GB_CUPTI(cuptiEnableCallback, true, subscriber, CUPTI_CB_DOMAIN_STATE,
                 CUPTI_CBID_STATE_FATAL_ERROR) &&
        gb_calls_enable(subscriber) && gb_activity_enable() && start_threads()) {
        gb_is_watching = true;
        host->record_health(0, NULL);
        gb_handover_prepare(hand_over);
        return;
    }
    gb_activity_disable();
    GB_CUPTI(cuptiUnsubscribe, subscriber);
}
