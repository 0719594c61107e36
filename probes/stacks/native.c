#include "probes/stacks/native.h"

#include "probes/base/private_stack.h"
#include "probes/loader/modules.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"
#include "probes/stacks/site.h"
#include "probes/stacks/unwinder.h"

/* The linker's names for the ends of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static bool is_probe_code(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}

static bool define_frame(uint64_t key, const void *address, const void *runtime)
{
    gb_module module;
    bool has_library = gb_module_at(runtime, &module) && !module.is_program;
    uintptr_t runtime_bias = has_library ? module.bias : UINTPTR_MAX;
    if (!gb_module_at(address, &module))
        module = (gb_module){0}; /* generated code */
    gb_native_frame_record record = {key, (uintptr_t)address - module.bias,
                                     module.bias == runtime_bias};
    if (!GB_LOG(GB_RECORD_NATIVE_FRAME, GB_BODY(record), gb_text(module.path),
                gb_text(module.build_id)))
        return false;
    gb_mark_defined(key);
    return true;
}

static gb_site define_site(uint64_t key, uint64_t seed, void *const *addresses, size_t count,
                           const void *runtime)
{
    uint64_t frames[GB_MAX_STACK_DEPTH];
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_probe_code(addresses[i]))
            continue;
        uint64_t frame =
            gb_key(gb_hash(gb_hash(seed, GB_RECORD_NATIVE_FRAME), (uintptr_t)addresses[i]));
        if (!gb_is_defined(frame) && !define_frame(frame, addresses[i], runtime))
            return GB_SITE_UNKNOWN;
        frames[depth++] = frame;
    }
    return gb_site_define(key, frames, depth);
}

typedef struct site_request {
    uint64_t key; /* the stack's, if it has one already */
    uint64_t seed;
    const void *runtime;
    gb_site site; /* the answer */
} site_request;

static void unwind(void *argument)
{
    site_request *request = argument;
    void *addresses[GB_MAX_STACK_DEPTH];
    size_t count = gb_unwind(addresses, GB_MAX_STACK_DEPTH);
    uint64_t key = request->key;
    if (key == 0) {
        uint64_t hash = request->seed;
        for (size_t i = 0; i < count; i++)
            hash = gb_hash(hash, (uintptr_t)addresses[i]);
        key = gb_key(hash);
    }
    request->site = gb_is_defined(key)
                        ? key
                        : define_site(key, request->seed, addresses, count, request->runtime);
}

gb_site gb_native_site(const gb_caller *from, const void *runtime)
{
    uint64_t seed = gb_hash(GB_RECORD_SITE, gb_modules_generation());
    uint64_t key = gb_native_stack_key(from, seed);
    if (key != 0 && gb_is_defined(key))
        return key;
    site_request request = {key, seed, runtime, GB_SITE_UNKNOWN};
    gb_call_on_private_stack(unwind, &request);
    return request.site;
}
