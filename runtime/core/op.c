#include "runtime/core/op.h"

#include "runtime/core/device.h"
#include "runtime/core/graph.h"

bool mf_gives(const mf_call *call, mf_type type, mf_shape shape)
{
    call->output->type = type;
    call->output->shape = shape;
    return true;
}

bool mf_gives_nothing(const mf_call *call)
{
    return mf_gives(call, MF_FLOAT32, MF_SHAPE(0));
}

bool mf_infer_declared(const mf_call *call)
{
    const mf_attributes *declared = &call->node->attributes;
    return mf_check_tensor(declared->type, &declared->shape, false) &&
           mf_gives(call, declared->type, declared->shape);
}

bool mf_infer_same(const mf_call *call)
{
    return mf_gives(call, call->inputs[0]->type, call->inputs[0]->shape);
}

bool mf_check_type(const mf_value *value, const char *role, mf_type type)
{
    return value->type == type || mf_check_form(value, role, type, value->shape);
}

bool mf_check_form(const mf_value *value, const char *role, mf_type type, mf_shape shape)
{
    return (value->type == type && mf_shapes_agree(&value->shape, &shape)) ||
           mf_fail("%s is %s, but must be %s", role, mf_form_format(value->type, value->shape).text,
                   mf_form_format(type, shape).text);
}

bool mf_copy(const mf_call *call, const mf_value *to, const mf_value *from)
{
    return to->data == from->data ||
           call->device->copy(call->device, to->data, from->data, to->count * MF_ELEMENT_SIZE);
}

bool mf_compute_copy(const mf_call *call)
{
    return mf_copy(call, call->output, call->inputs[0]);
}

mf_node *mf_pass_gradient(mf_node *node, int input, mf_node *upstream)
{
    (void)node;
    (void)input;
    return upstream;
}
