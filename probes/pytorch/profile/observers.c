#include "probes/pytorch/profile/observers.h"

#include <stddef.h>
#include <stdint.h>

#include "probes/base/guest.h"
#include "probes/loader/hook.h"
#include "probes/loader/modules.h"

/* at::RecordScope */
enum {
    SCOPE_OP = 0,
    SCOPE_BACKWARD_NODE = 1,
    SCOPE_RANGE = 7,
    SCOPES = 10,
};

/* at::RecordFunctionCallback. The zeros at its end keep it valid if a few scopes are added. */
typedef struct callback {
    void *begin;
    void (*end)(const torch_event *event, void *context);
    double sampling_probability;
    bool scopes[SCOPES];
    bool needs[14];
} callback;

static const char *(*name_of)(const torch_event *event);
static bool (*is_asynchronous)(const torch_event *event);
static uint64_t (*add_to_process)(callback added);
static uint64_t (*add_to_thread)(callback added);
static void (*remove_callback)(uint64_t handle);
static observer ranges, ops;
static GB_HOT_DATA _Atomic bool observes_ranges;

/* A callback returns a std::unique_ptr, which goes through a hidden pointer as no small C type
 * does. This defines NAME_callback, which calls NAME and returns an empty one. */
#if defined(__aarch64__)
#define DEFINE_CALLBACK(name)                                                    \
    __asm__(".pushsection .text\n.balign 4\n" #name "_callback:\n"               \
            "hint 34\nstr xzr, [x8]\nb " #name "\n.popsection"); /* 34 is BTI */ \
    __attribute__((visibility("hidden"))) void name##_callback(void)
#else
#define DEFINE_CALLBACK(name)                                              \
    static void **name##_callback(void **result, const torch_event *event) \
    {                                                                      \
        name(event);                                                       \
        *result = NULL;                                                    \
        return result;                                                     \
    }                                                                      \
    static void **name##_callback(void **result, const torch_event *event)
#endif

/* An asynchronous event, such as a collective's, overlaps the thread's own work. */
static void begin(const observer *told, const torch_event *event)
{
    GB_KEEP_ERRNO;
    if (!is_asynchronous(event))
        told->begin(event, name_of(event));
}

__attribute__((used)) static void begin_range(const torch_event *event)
{
    begin(&ranges, event);
}

__attribute__((used)) static void begin_op(const torch_event *event)
{
    begin(&ops, event);
}

DEFINE_CALLBACK(begin_range);
DEFINE_CALLBACK(begin_op);

static void end_range(const torch_event *event, void *context)
{
    (void)context;
    ranges.end(event);
}

static void end_op(const torch_event *event, void *context)
{
    (void)context;
    ops.end(event);
}

static void end_registration(const uint64_t *handle)
{
    remove_callback(*handle);
}

/* While any callback is registered, PyTorch's engine works harder at every node. An event copies
 * the callbacks as it is constructed, so ours is registered for only that long. */
GB_COLD static void construct_range(void (*construct)(torch_event *, uint8_t), torch_event *event)
{
    __attribute__((cleanup(end_registration), unused)) uint64_t handle =
        add_to_thread((callback){begin_range_callback, end_range, 1, .scopes[SCOPE_RANGE] = true});
    construct(event, SCOPE_RANGE);
}

GB_HOT_HOOK(void, construct_event, "_ZN2at14RecordFunctionC1ENS_11RecordScopeE", torch_event *event,
            uint8_t scope)
{
    if (scope == SCOPE_RANGE && observes_ranges)
        construct_range(real_construct_event(), event);
    else
        real_construct_event()(event, scope);
}

static bool find_functions(void)
{
    add_to_process = gb_find_symbol("_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
    add_to_thread = gb_find_symbol("_ZN2at22addThreadLocalCallbackENS_22RecordFunctionCallbackE");
    remove_callback = gb_find_symbol("_ZN2at14removeCallbackEm");
    name_of = gb_find_symbol("_ZNK2at14RecordFunction4nameEv");
    is_asynchronous = gb_find_symbol("_ZNK2at14RecordFunction7isAsyncEv");
    return add_to_process != NULL && add_to_thread != NULL && remove_callback != NULL &&
           name_of != NULL && is_asynchronous != NULL;
}

void observe_ranges(observer told)
{
    ranges = told;
    observes_ranges = find_functions();
}

void observe_ops(observer told)
{
    ops = told;
    if (find_functions())
        add_to_process((callback){begin_op_callback, end_op, 1,
                                  .scopes = {[SCOPE_OP] = true, [SCOPE_BACKWARD_NODE] = true}});
}
