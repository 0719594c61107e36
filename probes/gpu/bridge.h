/* What passes between the probe, which knows nothing of CUDA's types, and libgraphbloat-cupti.so,
 * which knows nothing of the spool. Private to one release. */
#ifndef GB_GPU_BRIDGE_H
#define GB_GPU_BRIDGE_H

#include "probes/gpu/cuda_graphs/graphs.h"
#include "probes/spool/format.h"

#define GB_CUPTI_ENTRY "gb_cupti_start"

/* Who asked a GPU for something, and when. The fields are those of gb_gpu_work_record. */
typedef struct gb_gpu_origin {
    uint64_t launch_ns;
    uint64_t graph;
    uint64_t position;
    uint32_t thread;
} gb_gpu_origin;

typedef struct gb_gpu_host {
    gb_gpu_origin (*origin_here)(void);
    gb_site (*site_here)(const void *runtime);
    void (*record_work)(const gb_gpu_work_record *work, const char *name);
    void (*record_health)(uint64_t dropped, const char *problem);
    void (*at_immediate_exit)(void (*finish)(void));
    void (*redirect_clients)(const char *function, void *replacement);
    const gb_cuda_graphs *graphs;
} gb_gpu_host;

/* The library's one export. Call it once. It records its health, whether it can watch or not. */
typedef void gb_cupti_entry(const gb_gpu_host *host);

#endif
