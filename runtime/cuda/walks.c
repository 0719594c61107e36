/* The ops that move or reduce elements along axes, as the walks that their kernels follow. */
#include "runtime/cuda/gpu.h"
#include "runtime/ops/autodiff/backward.h"

/* Adds an axis outside the others. It joins the last if it can, since each costs a division. */
static void add_axis(mf_walk *walk, size_t size, size_t stride)
{
    uint32_t *last_size = &walk->sizes[walk->last];
    if (size <= 1)
        return;
    if (*last_size > 0 && stride == (size_t)*last_size * walk->strides[walk->last]) {
        *last_size *= (uint32_t)size;
        return;
    }
    walk->last += *last_size > 0;
    walk->sizes[walk->last] = (uint32_t)size;
    walk->strides[walk->last] = (uint32_t)stride;
}

mf_walk mf_broadcast_walk(const mf_shape *whole, const mf_shape *part)
{
    mf_walk walk = {0};
    size_t stride = 1;
    for (int back = 0; back < whole->rank; back++) {
        size_t size = (size_t)mf_size_from_last(part, back);
        add_axis(&walk, (size_t)mf_size_from_last(whole, back), size != 1 ? stride : 0);
        stride *= size;
    }
    return walk;
}

static const mf_walk in_order = {.strides = {1}};

bool mf_cuda_transpose(const mf_call *call)
{
    const mf_shape *from = &call->inputs[0]->shape, *to = &call->output->shape;
    int one = mf_axis_index(from, call->node->attributes.axis);
    int other = mf_axis_index(from, call->node->attributes.other_axis);
    mf_launch launch = mf_launch_for(call);
    for (int axis = to->rank - 1; axis >= 0; axis--) {
        int source = axis == one ? other : axis == other ? one : axis;
        add_axis(&launch.walks[0], (size_t)to->sizes[axis], mf_fold_at(from, source).inner);
    }
    launch.walks[1] = in_order;
    return mf_cuda_launch(mf_cuda_of(call->device), MF_KERNEL_Move, &launch);
}

typedef enum direction {
    INTO_PART,
    INTO_WHOLE
} direction;

static size_t size_along(const mf_call *call, const mf_value *value)
{
    return mf_fold_at(&value->shape, call->node->attributes.axis).size;
}

/* Copies between `part` and the stretch of `whole` that begins at `start`. */
static bool move_part(const mf_call *call, const mf_value *whole, const mf_value *part,
                      size_t start, direction way)
{
    mf_fold fold = mf_fold_at(&whole->shape, call->node->attributes.axis);
    mf_walk stretch = {0};
    add_axis(&stretch, size_along(call, part) * fold.inner, 1);
    add_axis(&stretch, fold.outer, fold.size * fold.inner);
    void *in_whole = (char *)whole->data + start * fold.inner * MF_ELEMENT_SIZE;
    mf_launch launch =
        way == INTO_PART
            ? (mf_launch){.output = part->data, .inputs = {in_whole}, .walks = {stretch, in_order}}
            : (mf_launch){.output = in_whole, .inputs = {part->data}, .walks = {in_order, stretch}};
    launch.threads = (uint32_t)part->count;
    return mf_cuda_launch(mf_cuda_of(call->device), MF_KERNEL_Move, &launch);
}

bool mf_cuda_slice(const mf_call *call)
{
    size_t start = (size_t)call->node->attributes.start;
    return move_part(call, call->inputs[0], call->output, start, INTO_PART);
}

bool mf_cuda_slice_gradient(const mf_call *call)
{
    size_t start = (size_t)call->node->attributes.start;
    return mf_cuda_fill(call, 0) &&
           move_part(call, call->output, call->inputs[1], start, INTO_WHOLE);
}

bool mf_cuda_concat(const mf_call *call)
{
    size_t start = 0;
    for (int i = 0; i < call->node->input_count; i++) {
        if (!move_part(call, call->output, call->inputs[i], start, INTO_WHOLE))
            return false;
        start += size_along(call, call->inputs[i]);
    }
    return true;
}

bool mf_cuda_concat_gradient(const mf_call *call)
{
    int last = call->node->input_count - 1;
    size_t start = 0;
    for (int i = 0; i < last - 1; i++)
        start += size_along(call, call->inputs[i]);
    return move_part(call, call->inputs[last], call->output, start, INTO_PART);
}

bool mf_cuda_spread(const mf_call *call)
{
    mf_fold fold = mf_fold_at(&call->output->shape, call->node->attributes.axis);
    mf_launch launch = mf_launch_for(call);
    add_axis(&launch.walks[0], fold.inner, 1);
    add_axis(&launch.walks[0], fold.size, 0);
    add_axis(&launch.walks[0], fold.outer, fold.inner);
    launch.reals[0] = call->node->attributes.flags == MF_SPREAD_DIVIDES ? (float)fold.size : 1;
    return mf_cuda_launch(mf_cuda_of(call->device), MF_KERNEL_Spread, &launch);
}

static uint32_t chunks_in(uint32_t terms)
{
    return terms > 0 ? (terms - 1) / MF_CHUNK + 1 : 1;
}

/* Launches the passes of a reduction, whose walks are already set. Each pass writes its parts after
 * those of the pass before. */
static bool reduce(const mf_call *call, mf_kernel_id kernel, mf_launch *launch)
{
    mf_cuda *cuda = mf_cuda_of(call->device);
    launch->results = (uint32_t)call->output->count;
    if (launch->results == 0)
        return true;
    launch->size = (uint32_t)call->inputs[0]->count / launch->results;
    size_t part_count = 0;
    for (uint32_t terms = launch->size; (terms = chunks_in(terms)) > 1;)
        part_count += (size_t)terms * launch->results;
    if (!mf_cuda_reserve_scratch(cuda, part_count * sizeof(mf_part)))
        return false;

    launch->inputs[1] = NULL;
    for (mf_part *parts = (mf_part *)cuda->scratch.data;; parts += launch->threads) {
        uint32_t chunks = chunks_in(launch->size);
        launch->threads = chunks * launch->results;
        launch->output = chunks > 1 ? parts : call->output->data;
        if (!mf_cuda_launch(cuda, kernel, launch))
            return false;
        if (chunks == 1)
            return true;
        launch->inputs[1] = parts;
        launch->size = chunks;
    }
}

static bool reduce_axis(const mf_call *call, mf_kernel_id kernel, bool divides)
{
    mf_fold fold = mf_fold_at(&call->inputs[0]->shape, call->node->attributes.axis);
    mf_launch launch = mf_launch_for(call);
    add_axis(&launch.walks[0], fold.inner, 1);
    add_axis(&launch.walks[0], fold.outer, fold.size * fold.inner);
    add_axis(&launch.walks[1], fold.size, fold.inner);
    launch.bits = divides ? (uint32_t)fold.size : 1;
    return reduce(call, kernel, &launch);
}

bool mf_cuda_sum(const mf_call *call)
{
    return reduce_axis(call, MF_KERNEL_Sum, false);
}

bool mf_cuda_mean(const mf_call *call)
{
    return reduce_axis(call, MF_KERNEL_Sum, true);
}

bool mf_cuda_max(const mf_call *call)
{
    return reduce_axis(call, MF_KERNEL_Max, false);
}

bool mf_cuda_argmax(const mf_call *call)
{
    return reduce_axis(call, MF_KERNEL_ArgMax, false);
}

bool mf_cuda_sum_like(const mf_call *call)
{
    const mf_value *whole = call->inputs[0], *part = call->output;
    if (whole->data == part->data)
        return true;
    mf_launch launch = mf_launch_for(call);
    size_t stride = 1;
    for (int back = 0; back < whole->shape.rank; back++) {
        size_t size = (size_t)mf_size_from_last(&whole->shape, back);
        bool is_summed = mf_size_from_last(&part->shape, back) == 1;
        add_axis(&launch.walks[is_summed], size, stride);
        stride *= size;
    }
    launch.bits = 1;
    return reduce(call, MF_KERNEL_Sum, &launch);
}
