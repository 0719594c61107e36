/* Grows a TensorFlow graph by each route of the C API, and prints the graph's own count.
 * usage: tensorflow_c_api ROUTE [SAVED_MODEL] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tensorflow/c/c_api.h>

enum {
    STEPS = 25
};

static TF_Graph *graph;
static TF_Status *status;
static TF_Buffer *definition;
static TF_Output width;

static void check(void)
{
    if (TF_GetCode(status) == TF_OK)
        return;
    fprintf(stderr, "%s\n", TF_Message(status));
    exit(1);
}

static const char *fresh_name(void)
{
    static char name[32];
    static int issued;
    snprintf(name, sizeof name, "node%d", issued++);
    return name;
}

static TF_OperationDescription *describe_scalar(TF_Graph *home, float value)
{
    TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof value);
    memcpy(TF_TensorData(tensor), &value, sizeof value);
    TF_OperationDescription *description = TF_NewOperation(home, "Const", fresh_name());
    TF_SetAttrTensor(description, "value", tensor, status);
    TF_SetAttrType(description, "dtype", TF_FLOAT);
    TF_DeleteTensor(tensor);
    return description;
}

static TF_Output binary(TF_Graph *home, const char *type, TF_Output left, TF_Output right)
{
    TF_OperationDescription *description = TF_NewOperation(home, type, fresh_name());
    TF_AddInput(description, left);
    TF_AddInput(description, right);
    return (TF_Output){TF_FinishOperation(description, status), 0};
}

static TF_Output by_operation(void)
{
    /* A node that is refused must not be counted. */
    TF_FinishOperation(TF_NewOperation(graph, "Mul", fresh_name()), status);
    return (TF_Output){TF_FinishOperation(describe_scalar(graph, 2), status), 0}; /* operation */
}

static TF_Output by_gradient(void)
{
    static TF_Output area;
    if (area.oper == NULL)
        area = binary(graph, "Mul", width, width);
    TF_Output slope;
    TF_AddGradients(graph, &area, 1, &width, 1, NULL, status, &slope); /* gradient */
    return slope;
}

static TF_Output by_import(void)
{
    TF_ImportGraphDefOptions *options = TF_NewImportGraphDefOptions();
    TF_ImportGraphDefOptionsSetPrefix(options, fresh_name());
    TF_ImportGraphDefOptionsAddReturnOutput(options, TF_OperationName(width.oper), 0);
    TF_Output copy;
    TF_GraphImportGraphDefWithReturnOutputs(/* import */
                                            graph, definition, options, &copy, 1, status);
    TF_DeleteImportGraphDefOptions(options);
    return copy;
}

static TF_Output by_while(void)
{
    TF_WhileParams loop = TF_NewWhile(graph, &width, 1, status);
    loop.cond_output = binary(loop.cond_graph, "Less", loop.cond_inputs[0], loop.cond_inputs[0]);
    loop.body_outputs[0] = binary(loop.body_graph, "Mul", loop.body_inputs[0], loop.body_inputs[0]);
    loop.name = fresh_name();
    TF_Output result;
    TF_FinishWhile(&loop, status, &result); /* while */
    return result;
}

static TF_Output by_unhooked_call(void)
{
    return (TF_Output){TF_FinishOperationLocked(describe_scalar(graph, 2), status), 0};
}

static void run(TF_Session *session, TF_Output fetch)
{
    check();
    TF_Tensor *result;
    TF_SessionRun(session, NULL, NULL, NULL, 0, &fetch, &result, 1, NULL, 0, NULL, status);
    check();
    TF_DeleteTensor(result);
}

static TF_Session *open_session(const char *saved_model)
{
    TF_SessionOptions *options = TF_NewSessionOptions();
    const char *tag = "serve";
    TF_Session *session = saved_model == NULL
                              ? TF_NewSession(graph, options, status)
                              : TF_LoadSessionFromSavedModel(options, NULL, saved_model, &tag, 1,
                                                             graph, NULL, status);
    TF_DeleteSessionOptions(options);
    check();
    return session;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        TF_Output (*add)(void);
    } routes[] = {{"operation", by_operation},
                  {"gradient", by_gradient},
                  {"import", by_import},
                  {"while", by_while},
                  {"unhooked", by_unhooked_call}};
    TF_Output (*add)(void) = NULL;
    for (size_t i = 0; argc > 1 && i < sizeof routes / sizeof *routes; i++)
        if (strcmp(argv[1], routes[i].name) == 0)
            add = routes[i].add;

    status = TF_NewStatus();
    graph = TF_NewGraph();
    TF_Session *session = open_session(argc > 2 ? argv[2] : NULL);
    width = (TF_Output){TF_FinishOperation(describe_scalar(graph, 3), status), 0};
    definition = TF_NewBuffer();
    TF_GraphToGraphDef(graph, definition, status);
    run(session, width);
    for (int step = 0; step < STEPS; step++) /* LOOP */
        run(session, add != NULL ? add() : width);

    int nodes = 0;
    for (size_t cursor = 0; TF_GraphNextOperation(graph, &cursor) != NULL;)
        nodes++;
    printf("%d\n", nodes);
    TF_DeleteGraph(graph); /* it lives on for its session */
    run(session, width);
    TF_DeleteSession(session, status);
    return 0;
}
