/* Hooks for the calls that create, fill and delete graphs. The *Locked variants must not be
 * hooked: they run under TensorFlow's graph mutex, where taking the GIL deadlocks. */
#include "probes/base/handles.h"
#include "probes/tensorflow/graph.h"
#include "probes/tensorflow/late_start.h"

static const gb_cause imported = {.code = "graph-imported"};

static gb_handles descriptions; /* to the graphs that they are for */
static gb_handles open_loops;   /* from the condition's graph to the graph that gets the loop */

/* The graphs in TF_WhileParams are scratch space: TF_FinishWhile copies their nodes. */
static GB_THREAD_LOCAL bool is_opening_loop;

GB_EXPORT TF_Graph *TF_NewGraph(void)
{
    TF_Graph *graph = TF_REAL(TF_NewGraph)();
    if (graph != NULL && !is_opening_loop && !tf_is_adding())
        tf_graph_watch(graph);
    return graph;
}

GB_EXPORT void TF_DeleteGraph(TF_Graph *graph)
{
    tf_graph *watched = tf_graph_find(graph);
    if (watched != NULL)
        tf_graph_release(watched);
    TF_REAL(TF_DeleteGraph)(graph);
}

GB_EXPORT TF_OperationDescription *TF_NewOperation(TF_Graph *graph, const char *type,
                                                   const char *name)
{
    TF_OperationDescription *description = TF_REAL(TF_NewOperation)(graph, type, name);
    /* If this fails, the cross-check finds the node. */
    if (description != NULL)
        gb_handles_put(&descriptions, description, graph);
    return description;
}

GB_EXPORT TF_Operation *TF_FinishOperation(TF_OperationDescription *description, TF_Status *status)
{
    tf_graph *watched = tf_graph_find(gb_handles_take(&descriptions, description));
    if (watched == NULL && !tf_is_adding())
        tf_doubt_unseen_graph();
    TF_COUNT_ADDITIONS(watched, NULL);
    return TF_REAL(TF_FinishOperation)(description, status);
}

static tf_graph *find_importer(const TF_Graph *graph)
{
    tf_graph *watched = tf_graph_find(graph);
    if (watched != NULL)
        watched->body.is_imported = true;
    else
        tf_doubt_unseen_graph();
    return watched;
}

GB_EXPORT void TF_GraphImportGraphDef(TF_Graph *graph, const TF_Buffer *definition,
                                      const void *options, TF_Status *status)
{
    TF_COUNT_ADDITIONS(find_importer(graph), &imported);
    TF_REAL(TF_GraphImportGraphDef)(graph, definition, options, status);
}

GB_EXPORT void *TF_GraphImportGraphDefWithResults(TF_Graph *graph, const TF_Buffer *definition,
                                                  const void *options, TF_Status *status)
{
    TF_COUNT_ADDITIONS(find_importer(graph), &imported);
    return TF_REAL(TF_GraphImportGraphDefWithResults)(graph, definition, options, status);
}

/* Not in 1.14. */
GB_EXPORT void *TF_GraphImportGraphDefWithResultsNoSerialization(TF_Graph *graph,
                                                                 const TF_Buffer *definition,
                                                                 const void *options,
                                                                 TF_Status *status)
{
    TF_COUNT_ADDITIONS(find_importer(graph), &imported);
    return TF_REAL(TF_GraphImportGraphDefWithResultsNoSerialization)(graph, definition, options,
                                                                     status);
}

GB_EXPORT void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph *graph, const TF_Buffer *definition,
                                                       const void *options, TF_Output *outputs,
                                                       int count, TF_Status *status)
{
    TF_COUNT_ADDITIONS(find_importer(graph), &imported);
    __auto_type real = TF_REAL(TF_GraphImportGraphDefWithReturnOutputs);
    real(graph, definition, options, outputs, count, status);
}

GB_EXPORT void TF_AddGradients(TF_Graph *graph, TF_Output *y, int y_count, TF_Output *x,
                               int x_count, TF_Output *dx, TF_Status *status, TF_Output *dy)
{
    TF_COUNT_ADDITIONS(tf_graph_find(graph), NULL);
    TF_REAL(TF_AddGradients)(graph, y, y_count, x, x_count, dx, status, dy);
}

GB_EXPORT void TF_AddGradientsWithPrefix(TF_Graph *graph, const char *prefix, TF_Output *y,
                                         int y_count, TF_Output *x, int x_count, TF_Output *dx,
                                         TF_Status *status, TF_Output *dy)
{
    TF_COUNT_ADDITIONS(tf_graph_find(graph), NULL);
    TF_REAL(TF_AddGradientsWithPrefix)(graph, prefix, y, y_count, x, x_count, dx, status, dy);
}

GB_EXPORT TF_WhileParams TF_NewWhile(TF_Graph *graph, TF_Output *inputs, int count,
                                     TF_Status *status)
{
    is_opening_loop = true;
    TF_WhileParams loop = TF_REAL(TF_NewWhile)(graph, inputs, count, status);
    is_opening_loop = false;
    if (loop.cond_graph != NULL)
        gb_handles_put(&open_loops, loop.cond_graph, graph);
    return loop;
}

GB_EXPORT void TF_FinishWhile(const TF_WhileParams *loop, TF_Status *status, TF_Output *outputs)
{
    TF_COUNT_ADDITIONS(tf_graph_find(gb_handles_take(&open_loops, loop->cond_graph)), NULL);
    TF_REAL(TF_FinishWhile)(loop, status, outputs);
}

static TF_Function *note_trace(const TF_Graph *body, TF_Function *function)
{
    tf_graph *watched = tf_graph_find(body);
    if (watched != NULL && function != NULL) {
        gb_record_graph_traced(&watched->recorded);
        tf_function_note(&watched->body, function);
    }
    return function;
}

GB_EXPORT TF_Function *TF_GraphToFunction(const TF_Graph *body, const char *name,
                                          unsigned char append_hash, int node_count,
                                          const void *nodes, int input_count, const void *inputs,
                                          int output_count, const void *outputs,
                                          const void *output_names, const void *options,
                                          const char *description, TF_Status *status)
{
    __auto_type real = TF_REAL(TF_GraphToFunction);
    return note_trace(body,
                      real(body, name, append_hash, node_count, nodes, input_count, inputs,
                           output_count, outputs, output_names, options, description, status));
}

GB_EXPORT TF_Function *TF_GraphToFunctionWithControlOutputs(
    const TF_Graph *body, const char *name, unsigned char append_hash, int node_count,
    const void *nodes, int input_count, const void *inputs, int output_count, const void *outputs,
    const void *output_names, int control_count, const void *controls, const void *control_names,
    const void *options, const char *description, TF_Status *status)
{
    __auto_type real = TF_REAL(TF_GraphToFunctionWithControlOutputs);
    return note_trace(body, real(body, name, append_hash, node_count, nodes, input_count, inputs,
                                 output_count, outputs, output_names, control_count, controls,
                                 control_names, options, description, status));
}
