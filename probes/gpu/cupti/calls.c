/* A captured node is announced by a resource callback, which may run under the driver's locks,
 * where taking the GIL could deadlock. So its site is taken beforehand, on entry to the call that
 * makes it. That call also tells the job's nodes from the copies that the driver makes for itself.
 * NVIDIA promises little of those callbacks, so only a capture relies on them: other calls speak
 * for themselves. */
#include "probes/gpu/cupti/calls.h"

#include <fnmatch.h>

#include "probes/gpu/cupti/activity.h"
#include "probes/gpu/cupti/flusher.h"
#include "probes/gpu/cupti/origins.h"
#include "probes/spool/phase.h"

typedef enum call_kind {
    UNWATCHED,
    LAUNCHES_KERNEL,
    LAUNCHES, /* anything else but a graph */
    LAUNCHES_GRAPH,
    CREATES_GRAPH,
    CLONES_GRAPH,
    BEGINS_CAPTURE,
    ENDS_CAPTURE,
    ADDS_NODE,
    REMOVES_NODE,
    INSTANTIATES,
    DESTROYS_EXECUTABLE,
    USES_GRAPH, /* in some other way, and may copy its nodes */
    DESTROYS_CONTEXT,
} call_kind;

/* Extended globs, of which the first match decides. Going by name covers the _v2 and _ptsz forms,
 * and those that a newer CUPTI has and our headers lack. */
static const struct {
    const char *pattern;
    call_kind kind;
} call_kinds[] = {
    {"cuLaunchKernel?(Ex)?(_*)", LAUNCHES_KERNEL},
    {"cu@(Launch|Memcpy|Memset)*", LAUNCHES},
    {"cuGraphLaunch?(_*)", LAUNCHES_GRAPH},
    {"cuGraphCreate?(_*)", CREATES_GRAPH},
    {"cuGraphClone?(_*)", CLONES_GRAPH},
    {"cuStreamBeginCapture?(ToGraph)?(_*)", BEGINS_CAPTURE},
    {"cuStreamEndCapture?(_*)", ENDS_CAPTURE},
    {"cuGraphAdd*Node?(_*)", ADDS_NODE},
    {"cuGraphDestroyNode?(_*)", REMOVES_NODE},
    {"cuGraphInstantiate?(WithFlags|WithParams)?(_*)", INSTANTIATES},
    {"cuGraphExecDestroy?(_*)", DESTROYS_EXECUTABLE},
    {"cuGraph!(ics*)", USES_GRAPH},
    {"cu@(CtxDestroy|DevicePrimaryCtxReset)?(_*)", DESTROYS_CONTEXT},
};

static const CUpti_CallbackIdResource resources[] = {
    CUPTI_CBID_RESOURCE_GRAPH_CREATED,
    CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING,
    CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
    CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
};

static const char *const node_types[] = {
    [CU_GRAPH_NODE_TYPE_KERNEL] = "Kernel",
    [CU_GRAPH_NODE_TYPE_MEMCPY] = "Memcpy",
    [CU_GRAPH_NODE_TYPE_MEMSET] = "Memset",
    [CU_GRAPH_NODE_TYPE_HOST] = "Host",
    [CU_GRAPH_NODE_TYPE_GRAPH] = "ChildGraph",
    [CU_GRAPH_NODE_TYPE_EMPTY] = "Empty",
    [CU_GRAPH_NODE_TYPE_WAIT_EVENT] = "EventWait",
    [CU_GRAPH_NODE_TYPE_EVENT_RECORD] = "EventRecord",
    [CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL] = "SemaphoreSignal",
    [CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT] = "SemaphoreWait",
    [CU_GRAPH_NODE_TYPE_MEM_ALLOC] = "MemAlloc",
    [CU_GRAPH_NODE_TYPE_MEM_FREE] = "MemFree",
    [CU_GRAPH_NODE_TYPE_BATCH_MEM_OP] = "BatchMemOp",
    [CU_GRAPH_NODE_TYPE_CONDITIONAL] = "Conditional",
};

#define UNKNOWN_NODE "Node"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static uint8_t kinds[4 * CUPTI_DRIVER_TRACE_CBID_SIZE]; /* by id, with room for newer ones */
static _Atomic int captures;

static _Thread_local struct {
    call_kind current_kind;
    gb_site site;          /* of the last call that could make a node */
    gb_site graph_site;    /* of the last call that could make a graph */
    CUgraph target;        /* of the call that adds a node */
    const char *node_type; /* of the last node that was announced in this call, or NULL */
    uint64_t entered_ns;
    uint64_t last_launch_ns;
} this_thread;

static call_kind kind_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(call_kinds); i++)
        if (fnmatch(call_kinds[i].pattern, name, FNM_EXTMATCH) == 0)
            return call_kinds[i].kind;
    return UNWATCHED;
}

/* An id that this version has retired, or does not have yet, is an invalid parameter. */
static bool enable_call(CUpti_SubscriberHandle subscriber, CUpti_CallbackId id)
{
    const char *name = NULL;
    CUptiResult result = cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    if (result != CUPTI_SUCCESS)
        return result == CUPTI_ERROR_INVALID_PARAMETER ||
               gb_cupti_succeeded("cuptiGetCallbackName", result);
    kinds[id] = name != NULL ? kind_of(name) : UNWATCHED;
    if (kinds[id] == UNWATCHED)
        return true;
    result = cuptiEnableCallback(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    return result == CUPTI_ERROR_INVALID_PARAMETER ||
           gb_cupti_succeeded("cuptiEnableCallback", result);
}

bool gb_calls_enable(CUpti_SubscriberHandle subscriber)
{
    for (CUpti_CallbackId id = 1; id < COUNT_OF(kinds); id++)
        if (!enable_call(subscriber, id))
            return false;
    (void)cuptiGetLastError(); /* clears what asking past the end left for the job to find */
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        if (!GB_CUPTI(cuptiEnableCallback, true, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      resources[i]))
            return false;
    return true;
}

bool gb_is_capturing(void)
{
    return captures > 0;
}

static gb_site site_here(void)
{
    return gb_host->site_here(call_kinds);
}

static uint64_t note_launch(const CUpti_CallbackData *call)
{
    gb_gpu_origin origin = gb_host->origin_here();
    gb_origin_remember(call->correlationId, &origin);
    gb_flusher_note_launch();
    return origin.launch_ns;
}

/* All the forms of a call begin with the same parameters, so one structure serves for each kind. */
static void enter(call_kind kind, const CUpti_CallbackData *call)
{
    switch (kind) {
    case LAUNCHES_KERNEL:
    case LAUNCHES:
        if (gb_is_capturing())
            this_thread.site = site_here();
        this_thread.last_launch_ns = note_launch(call);
        break;
    case LAUNCHES_GRAPH:
        this_thread.entered_ns = note_launch(call);
        break;
    case BEGINS_CAPTURE:
        this_thread.site = this_thread.graph_site = site_here();
        captures++;
        break;
    case ADDS_NODE:
        this_thread.target = ((const cuGraphAddEmptyNode_params *)call->functionParams)->hGraph;
        break;
    case INSTANTIATES:
        this_thread.entered_ns = gb_now_ns();
        break;
    case DESTROYS_EXECUTABLE: /* afterwards, another thread may have been given its address */
        gb_host->graphs->executable_destroyed(
            ((const cuGraphExecDestroy_params *)call->functionParams)->hGraphExec);
        break;
    case DESTROYS_CONTEXT:
        gb_activity_flush();
        break;
    default:
        break;
    }
}

static void open_afresh(CUgraph graph, gb_site site)
{
    gb_host->graphs->destroyed(graph); /* whatever had this address before */
    gb_host->graphs->opened(graph, NULL, site);
}

/* The graph may be new to us: no call of the job's makes the body of a conditional node. */
static void add_node(CUgraph graph, gb_site graph_site, gb_site site)
{
    const char *type = this_thread.node_type;
    gb_host->graphs->opened(graph, NULL, graph_site);
    gb_host->graphs->node_added(graph, type != NULL ? type : UNKNOWN_NODE, site);
}

static void succeed(call_kind kind, const void *parameters)
{
    const gb_cuda_graphs *graphs = gb_host->graphs;
    if (kind == LAUNCHES_KERNEL) {
        if (!gb_is_capturing() && this_thread.node_type == NULL)
            gb_activity_expect_kernel();
    } else if (kind == CREATES_GRAPH) {
        open_afresh(*((const cuGraphCreate_params *)parameters)->phGraph, site_here());
    } else if (kind == ADDS_NODE) {
        gb_site site = site_here();
        add_node(this_thread.target, site, site);
    } else if (kind == LAUNCHES_GRAPH) {
        const cuGraphLaunch_params *launch = parameters;
        graphs->launched(&(gb_cuda_launch){launch->hGraph, call_kinds, this_thread.entered_ns,
                                           this_thread.last_launch_ns});
        this_thread.last_launch_ns = gb_now_ns();
    } else if (kind == INSTANTIATES) {
        const cuGraphInstantiateWithFlags_params *made = parameters;
        uint64_t took_ns = gb_now_ns() - this_thread.entered_ns;
        gb_site site = site_here();
        graphs->opened(made->hGraph, NULL, site);
        graphs->instantiated(*made->phGraphExec, made->hGraph, took_ns, site);
    } else if (kind == CLONES_GRAPH) {
        const cuGraphClone_params *made = parameters;
        graphs->opened(*made->phGraphClone, made->originalGraph, site_here());
    }
}

/* A capture that was spoiled ends too. These errors say that the call did not reach one. */
static bool has_ended_capture(CUresult result)
{
    return result != CUDA_ERROR_ILLEGAL_STATE && result != CUDA_ERROR_INVALID_VALUE &&
           result != CUDA_ERROR_INVALID_HANDLE && result != CUDA_ERROR_STREAM_CAPTURE_UNMATCHED &&
           result != CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
}

static void leave(call_kind kind, const CUpti_CallbackData *call)
{
    CUresult result = *(const CUresult *)call->functionReturnValue;
    if ((kind == BEGINS_CAPTURE && result != CUDA_SUCCESS) ||
        (kind == ENDS_CAPTURE && has_ended_capture(result) && gb_is_capturing()))
        captures--;
    if (result == CUDA_SUCCESS)
        succeed(kind, call->functionParams);
}

void gb_on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    call_kind kind = id < COUNT_OF(kinds) ? kinds[id] : UNWATCHED;
    if (call->callbackSite == CUPTI_API_ENTER) {
        this_thread.current_kind = kind;
        this_thread.node_type = NULL;
        enter(kind, call);
    } else {
        this_thread.current_kind = UNWATCHED;
        leave(kind, call);
    }
}

/* A call that is not watched, such as an allocation, can be captured too. */
static bool can_be_captured(call_kind kind)
{
    return kind == LAUNCHES_KERNEL || kind == LAUNCHES || kind == UNWATCHED ||
           kind == BEGINS_CAPTURE || kind == ENDS_CAPTURE;
}

static void on_node(const CUpti_GraphData *data)
{
    size_t type = data->nodeType;
    if (this_thread.current_kind == ADDS_NODE && data->graph != this_thread.target)
        return; /* a child graph is cloned into the node that holds it */
    this_thread.node_type = type < COUNT_OF(node_types) ? node_types[type] : UNKNOWN_NODE;
    if (gb_is_capturing() && can_be_captured(this_thread.current_kind))
        add_node(data->graph, this_thread.graph_site, this_thread.site);
}

void gb_on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    const CUpti_GraphData *data = resource->resourceDescriptor;
    call_kind kind = this_thread.current_kind;
    if (data == NULL)
        return;
    if (id == CUPTI_CBID_RESOURCE_GRAPH_CREATED && kind == BEGINS_CAPTURE)
        open_afresh(data->graph, this_thread.graph_site);
    else if (id == CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING)
        gb_host->graphs->destroyed(data->graph);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        on_node(data);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING && kind == REMOVES_NODE)
        gb_host->graphs->node_removed(data->graph);
}
