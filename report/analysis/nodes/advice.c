#include "report/analysis/nodes/advice.h"

#include <fnmatch.h>

#include "report/analysis/facts/thresholds.h"
#include "report/base/strings.h"
#include "report/model/causes.h"

enum {
    NODE_OVERHEAD = 100,           /* a NodeDef's name, type, inputs and attributes, roughly */
    MUCH_DATA = 256,               /* bytes per constant: more than scalars, shapes and names */
    REACHABLE_NODES = 2000 * 1000, /* a session takes some 19 kB of memory for each */
};

/* A GraphDef is a protocol buffer, whose size is a signed 32-bit number. */
#define GRAPH_DEF_LIMIT 2147483647.0

typedef struct remedy {
    const char *ops; /* an extended glob; NULL for "embeds much data" */
    const char *fix;
    int one_in; /* if not 0, at least one op in so many must match, since much else uses them */
} remedy;

/* The first match wins. A saver, say, holds assigns and constants, so it must come before them. */
static const remedy remedies[] = {
    {"@(Save|SaveV2|SaveSlices|Restore|RestoreV2)",
     "create the Saver once, before the loop, and call its save or restore in the loop", 0},
    {"?(Resource)?(Sparse)Apply*",
     "build the optimizer and its train op once, before the loop, and feed what changes, such as "
     "the learning rate or the weights of the loss, through placeholders",
     0},
    {"@(*Iterator*|*Dataset|*DatasetV[0-9])",
     "build the dataset, its iterator and get_next() once, before the loop; to start again, run "
     "the iterator's initializer",
     0},
    {"*Summary*",
     "build the summary op once, before the loop, and feed its value through a "
     "placeholder, or write a Summary message without any op",
     0},
    {"@(VarHandleOp|Variable|VariableV2)",
     "build the model once, before the loop, and run its initializer to start afresh; or give "
     "each iteration a graph of its own",
     0},
    {"Assign*",
     "build the assign op once, before the loop, and feed the value through a placeholder", 0},
    {NULL,
     "the data is copied into the graph as a constant: build the op once, before the loop, "
     "on a placeholder, and feed the data",
     0},
    {"@(StridedSlice|Slice|Gather|GatherV2|GatherNd|ResourceGather)",
     "indexing a tensor builds a slice op: build it once, before the loop, with a placeholder for "
     "the index, or fetch the whole tensor and index the result",
     8},
    {"@(NoOp|VarIsInitializedOp|IsVariableInitialized)",
     "build the initializer or group op once, before the loop, and run that same op each time", 0},
};

static bool is_cuda_graphs(const char *runtime)
{
    return equals(runtime, "cuda-graphs");
}

static int64_t count_ops(const finding *found, const char *pattern)
{
    int64_t count = 0;
    each (op, found->ops)
        count += fnmatch(pattern, op->op, FNM_EXTMATCH) == 0 ? op->count : 0;
    return count;
}

static bool applies(const remedy *candidate, const finding *found)
{
    if (candidate->ops == NULL)
        return found->bytes > MUCH_DATA * count_ops(found, "Const");
    int64_t count = count_ops(found, candidate->ops);
    return count > 0 &&
           (candidate->one_in == 0 || count * candidate->one_in >= count_ops(found, "*"));
}

const char *fix_for_additions(const finding *found)
{
    if (found->kind == KIND_LATE && found->iterations < FEW_REPEATS)
        return found->is_error
                   ? "build it before the graph's first run"
                   : "none is needed; building it before the first run would save planning again";
    if (is_cuda_graphs(found->runtime))
        return "add the nodes and instantiate the graph once, before the loop, and change their "
               "parameters with cudaGraphExecKernelNodeSetParams or its like";
    const char *fix = cause_fix(found->cause_code, found->runtime, false);
    if (fix != NULL)
        return fix;
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (applies(&remedies[i], found))
            return remedies[i].fix;
    return "build these ops once, before the loop, and feed what changes through a placeholder";
}

const char *fix_for_churn(const char *runtime)
{
    if (is_cuda_graphs(runtime))
        return "capture and instantiate once, before the loop, and copy each step's inputs into "
               "the same buffers (in PyTorch, keep the CUDAGraph and call replay); if parameters "
               "change, keep the executable and give it the new capture with cudaGraphExecUpdate";
    return "build the graph and its session once, before the loop, and feed what changes through "
           "placeholders";
}

const char *fix_for_sessions(const char *runtime, bool they_pile_up)
{
    if (is_cuda_graphs(runtime))
        return they_pile_up ? "keep one executable graph, or give each to cudaGraphExecDestroy "
                              "when you are done with it"
                            : "instantiate the graph once, before the loop, and keep the "
                              "executable: cudaGraphExecUpdate changes it for far less";
    return they_pile_up ? "keep one session, or close each when you are done with it: every open "
                          "session holds its own copy of the variables"
                        : "open one session before the loop and keep it: a new one must take in "
                          "the whole graph and plan every run again";
}

bool builds_graphs_ahead(const char *runtime)
{
    return is_cuda_graphs(runtime);
}

static double saved_size(graph_mass mass)
{
    return mass.nodes * NODE_OVERHEAD + mass.constant_bytes;
}

int64_t iterations_to_limit(const char *runtime, graph_mass now, graph_mass per_iteration)
{
    if (!equals(runtime, "tensorflow") || per_iteration.nodes <= 0)
        return UNKNOWN;
    double room = saved_size(now) < GRAPH_DEF_LIMIT ? GRAPH_DEF_LIMIT - saved_size(now) : 0;
    double left = room / saved_size(per_iteration);
    return left * per_iteration.nodes <= REACHABLE_NODES ? (int64_t)left : UNKNOWN;
}
