#include "report/render/json/gpu.h"

static cJSON *add_load(cJSON *object, const gpu_load *load)
{
    add_number(object, "count", load->count);
    add_seconds(object, "seconds", load->time_ns);
    add_number(object, "bytes", load->bytes);
    return object;
}

static void add_shares(cJSON *list, const gpu_shares *shares)
{
    each (share, *shares) {
        cJSON *entry = add_object(list, NULL);
        if (share->location != NULL)
            add_frame(entry, share->location);
        else
            add_text(entry, "name", share->name);
        add_load(entry, &share->load);
    }
}

static void add_signatures(cJSON *list, const profile *figures)
{
    each (signature, figures->signatures) {
        cJSON *entry = add_frame(add_object(list, NULL), signature->location);
        add_text(entry, "label", signature->label);
        add_number(entry, "runs", signature->runs);
        add_seconds(entry, "run_seconds", signature->total_ns);
        add_seconds(entry, "busy_seconds", signature->gpu_ns);
    }
}

static void add_work(cJSON *object, const report *result)
{
    const gpu_profile *gpu = &result->gpu;
    add_seconds(object, "seconds", gpu->span_ns);
    add_seconds(object, "busy_seconds", gpu->busy_ns);
    add_load(add_object(object, "kernels"), &gpu->kernels);
    add_load(add_object(object, "copies"), &gpu->copies);
    add_load(add_object(object, "memsets"), &gpu->memsets);
    add_shares(add_array(object, "by_kernel"), &gpu->by_kernel);
    add_shares(add_array(object, "by_direction"), &gpu->by_direction);
    add_shares(add_array(object, "by_op"), &gpu->by_op);
    add_shares(add_array(object, "by_line"), &gpu->by_line);
    add_signatures(add_array(object, "by_signature"), &result->profile);
}

void add_gpu(cJSON *root, const report *result)
{
    if (!result->gpu.was_asked_for) {
        add_text(root, "gpu", NULL);
        return;
    }
    cJSON *object = add_object(root, "gpu");
    add_text(object, "problem", result->gpu.problem);
    add_number(object, "dropped_records", result->gpu.dropped_records);
    if (result->gpu.has_work)
        add_work(add_object(object, "work"), result);
    else
        add_text(object, "work", NULL);
}
