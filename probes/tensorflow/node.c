#include "probes/tensorflow/node.h"

#include <string.h>

#include "probes/tensorflow/protobuf.h"

enum {
    INPUTS_EXAMINED = 4, /* finding one input takes time in proportion to all of them */
    MAX_RANK = 32,
    ATTR_VALUE_TENSOR = 8,    /* field numbers in AttrValue */
    TENSOR_FIRST_PAYLOAD = 4, /* and in TensorProto, after type, shape and version */
};

/* A constant that repeats one value is stored once, so its shape only bounds its size. Finding the
 * true size means copying it, as the session is about to do. That is not worth it for a small one.
 */
enum {
    SMALL_CONSTANT = 1024
};

bool tf_node_is(TF_Operation *node, const char *type)
{
    return node != NULL && strcmp(TF_REAL(TF_OperationOpType)(node), type) == 0;
}

tf_controls tf_node_controls(TF_Operation *node)
{
    tf_controls controls;
    int count = node != NULL
                    ? TF_REAL(TF_OperationGetControlInputs)(node, controls.nodes, TF_MOST_CONTROLS)
                    : 0;
    controls.count = count < TF_MOST_CONTROLS ? count : TF_MOST_CONTROLS;
    return controls;
}

TF_Operation *tf_node_input(TF_Operation *node, int index)
{
    return TF_REAL(TF_OperationInput)((TF_Output){node, index}).oper;
}

static bool is_variable(TF_Operation *node)
{
    return tf_node_is(node, "VarHandleOp") || tf_node_is(node, "VariableV2") ||
           tf_node_is(node, "Variable");
}

TF_Operation *tf_node_target(TF_Operation *node)
{
    TF_Operation *target = NULL;
    int count = TF_REAL(TF_OperationNumInputs)(node);
    for (int i = 0; i < count && i < INPUTS_EXAMINED; i++) {
        TF_Operation *input = tf_node_input(node, i);
        if (is_variable(input))
            return input;
        if (input != NULL && target == NULL && !tf_node_is(input, "Const"))
            target = input;
    }
    if (count == 0 && tf_node_is(node, "NoOp"))
        TF_REAL(TF_OperationGetControlInputs)(node, &target, 1);
    return target;
}

uint64_t tf_output_bytes(TF_Graph *graph, TF_Output output, TF_Status *status)
{
    int64_t dimensions[MAX_RANK];
    int rank = TF_REAL(TF_GraphGetTensorNumDims)(graph, output, status);
    if (rank < 0 || rank > MAX_RANK)
        return 0;
    TF_REAL(TF_GraphGetTensorShape)(graph, output, dimensions, rank, status);
    uint64_t bytes = TF_REAL(TF_DataTypeSize)(TF_REAL(TF_OperationOutputType)(output));
    for (int i = 0; i < rank; i++)
        bytes *= dimensions[i] >= 0 ? (uint64_t)dimensions[i] : 1;
    return bytes;
}

static uint64_t stored_bytes(TF_Operation *constant, TF_Status *status)
{
    TF_Buffer *buffer = TF_REAL(TF_NewBuffer)();
    TF_REAL(TF_SetStatus)(status, 0, ""); /* with an earlier error in it, the call does nothing */
    TF_REAL(TF_OperationGetAttrValueProto)(constant, "value", buffer, status);
    uint64_t bytes = 0;
    pb_field attribute, field;
    for (pb_bytes rest = {buffer->data, buffer->length}; pb_next_field(&rest, &attribute);)
        while (attribute.number == ATTR_VALUE_TENSOR && pb_next_field(&attribute.value, &field))
            if (field.number >= TENSOR_FIRST_PAYLOAD)
                bytes += field.value.size;
    TF_REAL(TF_DeleteBuffer)(buffer);
    return bytes;
}

uint64_t tf_node_bytes(TF_Graph *graph, TF_Operation *node, TF_Status *status)
{
    if (!tf_node_is(node, "Const"))
        return 0;
    uint64_t dense = tf_output_bytes(graph, (TF_Output){node, 0}, status);
    if (dense > 0 && dense <= SMALL_CONSTANT)
        return dense;
    uint64_t stored = stored_bytes(node, status);
    return TF_REAL(TF_GetCode)(status) == 0 ? stored : dense; /* too large to serialize */
}
