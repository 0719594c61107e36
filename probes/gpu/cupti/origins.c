#include "probes/gpu/cupti/origins.h"

/* Every CUDA call takes an id, and PyTorch makes some ten for each launch. This is several times
 * what lies between a launch and the delivery of a full buffer. */
enum {
    SLOTS = 1 << 18
};

/* `correlation` is 0 while the rest changes, and is read before and after it. */
typedef struct slot {
    _Atomic uint32_t correlation;
    _Atomic uint32_t thread;
    _Atomic uint64_t launch_ns;
    _Atomic uint64_t graph;
    _Atomic uint64_t position;
} slot;

static slot slots[SLOTS];

#define PUBLISH(field, value) atomic_store_explicit(&(field), value, memory_order_release)

void gb_origin_remember(uint32_t correlation, const gb_gpu_origin *origin)
{
    slot *entry = &slots[correlation % SLOTS];
    PUBLISH(entry->correlation, 0);
    PUBLISH(entry->thread, origin->thread);
    PUBLISH(entry->launch_ns, origin->launch_ns);
    PUBLISH(entry->graph, origin->graph);
    PUBLISH(entry->position, origin->position);
    PUBLISH(entry->correlation, correlation);
}

gb_gpu_origin gb_origin_recall(uint32_t correlation)
{
    const slot *entry = &slots[correlation % SLOTS];
    if (correlation == 0 || entry->correlation != correlation)
        return (gb_gpu_origin){0};
    gb_gpu_origin origin = {entry->launch_ns, entry->graph, entry->position, entry->thread};
    return entry->correlation == correlation ? origin : (gb_gpu_origin){0};
}
