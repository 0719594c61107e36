/* TensorFlow's C API as a peer. usage: libtensorflow create | trivial pool|caller
 * A run's ops go to a pool of one thread, or stay on the calling thread. */
#include <tensorflow/c/c_api.h>

#include "tests/bench/worker.h"

static TF_Status *status;

static void check(void)
{
    if (TF_GetCode(status) != TF_OK)
        errx(1, "%s", TF_Message(status));
}

static TF_Output finish(TF_OperationDescription *description)
{
    TF_Output output = {TF_FinishOperation(description, status), 0};
    check();
    return output;
}

static TF_Tensor *one_float(float value)
{
    TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, (int64_t[]){1}, 1, sizeof value);
    memcpy(TF_TensorData(tensor), &value, sizeof value);
    return tensor;
}

static TF_Output placeholder(TF_Graph *graph)
{
    TF_OperationDescription *description = TF_NewOperation(graph, "Placeholder", "x");
    TF_SetAttrType(description, "dtype", TF_FLOAT);
    return finish(description);
}

static TF_Output add(TF_Graph *graph, TF_Output left, TF_Output right, long number)
{
    char name[32];
    snprintf(name, sizeof name, "add%ld", number);
    TF_OperationDescription *description = TF_NewOperation(graph, "AddV2", name);
    TF_AddInput(description, left);
    TF_AddInput(description, right);
    return finish(description);
}

static void serve_builds(void)
{
    for (long count; (count = next_count()) > 0;) {
        TF_Graph *graph = TF_NewGraph();
        TF_Output x = placeholder(graph), sum = x;
        double start = now();
        for (long i = 0; i < count; i++)
            sum = add(graph, sum, x, i);
        double seconds = now() - start, nodes = 0;
        for (size_t position = 0; TF_GraphNextOperation(graph, &position) != NULL;)
            nodes++;
        answer(seconds, count, nodes);
        TF_DeleteGraph(graph);
    }
}

static TF_Session *open_session(TF_Graph *graph, int stays_on_caller)
{
    /* ConfigProtos, with intra_op_parallelism_threads 1 and inter_op_... 1 or -1. */
    static const char pool[] = "\x10\x01\x28\x01";
    static const char caller[] = "\x10\x01\x28\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01";
    const char *config = stays_on_caller ? caller : pool;
    TF_SessionOptions *options = TF_NewSessionOptions();
    TF_SetConfig(options, config, strlen(config), status);
    check();
    TF_Session *session = TF_NewSession(graph, options, status);
    check();
    return session;
}

static void serve_runs(int stays_on_caller)
{
    TF_Graph *graph = TF_NewGraph();
    TF_OperationDescription *one = TF_NewOperation(graph, "Const", "one");
    TF_SetAttrTensor(one, "value", one_float(1), status);
    TF_SetAttrType(one, "dtype", TF_FLOAT);
    TF_Output x = placeholder(graph), sum = add(graph, x, finish(one), 0);
    TF_Session *session = open_session(graph, stays_on_caller);
    TF_Tensor *fed = one_float(2), *result;
    for (long count; (count = next_count()) > 0;) {
        double start = now(), figure = 0;
        for (long i = 0; i < count; i++) {
            TF_SessionRun(session, NULL, &x, &fed, 1, &sum, &result, 1, NULL, 0, NULL, status);
            check();
            figure = *(const float *)TF_TensorData(result);
            TF_DeleteTensor(result);
        }
        answer(now() - start, count, figure);
    }
}

int main(int argc, char **argv)
{
    status = TF_NewStatus();
    if (argc == 2 && strcmp(argv[1], "create") == 0)
        serve_builds();
    else if (argc == 3 && strcmp(argv[1], "trivial") == 0)
        serve_runs(strcmp(argv[2], "caller") == 0);
    else
        errx(2, "give 'create', 'trivial pool' or 'trivial caller'");
}
