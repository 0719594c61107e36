/* The probe's side of --gpu. The command names the probe in CUDA_INJECTION64_PATH, so the driver
 * calls in at cuInit, and a process that does not use CUDA never comes here. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/gpu/bridge.h"
#include "probes/gpu/clients.h"
#include "probes/gpu/wheels.h"
#include "probes/loader/modules.h"
#include "probes/recorder/job.h"
#include "probes/spool/gpu.h"
#include "probes/spool/phase.h"
#include "probes/stacks/site.h"

static GB_THREAD_LOCAL struct {
    uint64_t graph;
    uint64_t position;
} current_node;

static int wants_launches(void)
{
    return gb_job_settings()->watches_gpu;
}

static void launching(const gb_graph *graph, uint64_t position)
{
    if (position != 0)
        gb_record_graph_use(graph);
    current_node.graph = position != 0 ? graph->key : 0;
    current_node.position = position;
}

GB_EXPORT const gb_launch_probe gb_launch_probe_v1 = {
    .wants_launches = wants_launches,
    .launching = launching,
};

static gb_gpu_origin origin_here(void)
{
    return (gb_gpu_origin){gb_now_ns(), current_node.graph, current_node.position,
                           gb_thread_number()};
}

static const gb_gpu_host host = {
    .origin_here = origin_here,
    .site_here = gb_site_here,
    .record_work = gb_record_gpu_work,
    .record_health = gb_record_gpu_health,
    .at_immediate_exit = gb_job_at_immediate_exit,
    .redirect_clients = gb_redirect_cupti_clients,
    .graphs = &gb_cuda_graph_events,
};

/* Returns NULL with the cause in dlerror. */
static gb_cupti_entry *load_library(void)
{
    static gb_module probe;
    static char path[sizeof probe.path + sizeof GB_CUPTI_LIBRARY];
    const char *slash = gb_module_at(&host, &probe) ? strrchr(probe.path, '/') : NULL;
    snprintf(path, sizeof path, "%.*s" GB_CUPTI_LIBRARY,
             slash != NULL ? (int)(slash + 1 - probe.path) : 0, probe.path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library != NULL ? (gb_cupti_entry *)dlsym(library, GB_CUPTI_ENTRY) : NULL;
}

static void start_watching(void)
{
    gb_prefer_wheel_cupti();
    gb_cupti_entry *start = load_library();
    if (start != NULL) {
        start(&host);
        return;
    }
    char problem[1024];
    const char *cause = dlerror();
    snprintf(problem, sizeof problem, "CUPTI cannot be loaded: %s", cause != NULL ? cause : "");
    gb_record_gpu_health(0, problem);
}

/* Always reports success: our trouble is not the job's. */
GB_EXPORT int InitializeInjection(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    GB_KEEP_ERRNO;
    GB_NO_CANCELLATION;
    if (wants_launches() && !atomic_flag_test_and_set(&has_started))
        start_watching();
    return 1;
}
