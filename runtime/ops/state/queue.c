/* The first-in, first-out queue. Its value is a ring of items, along the first axis. */
#include <string.h>

#include "runtime/core/device.h"
#include "runtime/core/graph.h"

static bool infer_queue(const mf_call *call)
{
    const mf_shape *ring = &call->node->attributes.shape;
    if (ring->rank < 1 || ring->sizes[0] < 1)
        return mf_fail("its capacity must be at least 1");
    return mf_infer_declared(call);
}

MF_OP(mf_queue_op, "FIFOQueue", 0, infer_queue, .traits = MF_GLOBAL | MF_HAS_STATE | MF_MUTABLE);

mf_node *mf_queue(mf_graph *graph, int capacity, mf_type type, mf_shape item_shape)
{
    if (graph != NULL && (item_shape.rank < 0 || item_shape.rank >= MF_MAX_RANK))
        return mf_refuse("FIFOQueue", "the rank of an item must be below MF_MAX_RANK");
    mf_shape ring = {item_shape.rank + 1, {capacity}};
    memcpy(ring.sizes + 1, item_shape.sizes, sizeof ring.sizes - sizeof *ring.sizes);
    return mf_graph_add(graph, &(mf_recipe){&mf_queue_op, .attributes = {type, .shape = ring}});
}

static mf_shape batch_of(const mf_value *ring, int count)
{
    mf_shape batch = ring->shape;
    batch.sizes[0] = count;
    return batch;
}

/* Where a batch lies in the ring, in bytes: from `start`, and then from the ring's beginning. */
typedef struct span {
    size_t start, before_wrap, after_wrap;
} span;

static span locate(const mf_value *ring, size_t first, size_t count)
{
    mf_fold items = mf_fold_at(&ring->shape, 0);
    size_t start = first % items.size, item_bytes = items.inner * MF_ELEMENT_SIZE;
    size_t before_wrap = count < items.size - start ? count : items.size - start;
    return (span){start * item_bytes, before_wrap * item_bytes, (count - before_wrap) * item_bytes};
}

static bool infer_enqueue(const mf_call *call)
{
    const mf_value *ring = call->inputs[0];
    return mf_check_form(call->inputs[1], "the batch", ring->type, batch_of(ring, MF_ANY)) &&
           mf_gives_nothing(call);
}

static bool compute_enqueue(const mf_call *call)
{
    mf_state *queue = call->state;
    const mf_value *ring = call->inputs[0], *batch = call->inputs[1];
    size_t count = (size_t)batch->shape.sizes[0], capacity = (size_t)ring->shape.sizes[0];
    if (queue->length + count > capacity)
        return mf_fail("the queue is too full: it holds %zu items of %zu, and %zu more came",
                       queue->length, capacity, count);
    span at = locate(ring, queue->first + queue->length, count);
    mf_device *device = call->device;
    if (!device->copy(device, (char *)ring->data + at.start, batch->data, at.before_wrap) ||
        !device->copy(device, ring->data, (char *)batch->data + at.before_wrap, at.after_wrap))
        return false;
    queue->length += count;
    return true;
}

MF_OP(mf_enqueue_op, "QueueEnqueueMany", 2, infer_enqueue, compute_enqueue,
      .traits = MF_CHANGES_STATE | MF_PORTABLE, .acts_on = &mf_queue_op);

mf_node *mf_enqueue(mf_node *queue, mf_node *items)
{
    return MF_APPLY(&mf_enqueue_op, MF_INPUTS(queue, items));
}

static bool infer_dequeue(const mf_call *call)
{
    const mf_value *ring = call->inputs[0];
    int count = call->node->attributes.size;
    if (count < 1 || count > ring->shape.sizes[0])
        return mf_fail("cannot take %d items from a queue for %d", count, ring->shape.sizes[0]);
    return mf_gives(call, ring->type, batch_of(ring, count));
}

static bool compute_dequeue(const mf_call *call)
{
    mf_state *queue = call->state;
    const mf_value *ring = call->inputs[0], *batch = call->output;
    size_t count = (size_t)batch->shape.sizes[0];
    if (queue->length == 0)
        return mf_fail("the queue is empty");
    if (queue->length < count)
        return mf_fail("the queue holds only %zu of the %zu items wanted", queue->length, count);
    span at = locate(ring, queue->first, count);
    mf_device *device = call->device;
    if (!device->copy(device, batch->data, (char *)ring->data + at.start, at.before_wrap) ||
        !device->copy(device, (char *)batch->data + at.before_wrap, ring->data, at.after_wrap))
        return false;
    queue->first = (queue->first + count) % (size_t)ring->shape.sizes[0];
    queue->length -= count;
    return true;
}

MF_OP(mf_dequeue_op, "QueueDequeueMany", 1, infer_dequeue, compute_dequeue,
      .traits = MF_CHANGES_STATE | MF_PORTABLE, .acts_on = &mf_queue_op);

mf_node *mf_dequeue(mf_node *queue, int count)
{
    return MF_APPLY(&mf_dequeue_op, MF_INPUTS(queue), .attributes.size = count);
}

static bool infer_size(const mf_call *call)
{
    return mf_gives(call, MF_INT32, MF_SCALAR);
}

static bool compute_size(const mf_call *call)
{
    *(int32_t *)call->output->data = (int32_t)call->state->length;
    return true;
}

MF_OP(mf_queue_size_op, "QueueSize", 1, infer_size, compute_size, .acts_on = &mf_queue_op);

mf_node *mf_queue_size(mf_node *queue)
{
    return MF_APPLY(&mf_queue_size_op, MF_INPUTS(queue));
}
