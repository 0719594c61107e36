#include "report/render/json/training.h"

#include "report/render/json/tree.h"

static void add_parts(cJSON *step, const char *name, const int64_t time_ns[STEP_PARTS])
{
    if (sum_of_parts(time_ns) == 0) {
        add_text(step, name, NULL);
        return;
    }
    cJSON *object = add_object(step, name);
    for (step_part part = 0; part < STEP_PARTS; part++)
        add_seconds(object, step_part_name(part), time_ns[part]);
}

static void add_module(cJSON *list, const training_profile *training, const module_profile *module)
{
    cJSON *object = add_object(list, NULL);
    bool is_scope = module->model[0] == '\0';
    add_text(object, "model", is_scope ? NULL : module->model);
    add_text(object, "path", module->path);
    add_text(object, "class", module->class);
    add_real(object, "nodes", per_step(training, module->nodes));
    if (is_scope)
        add_text(object, "saved_bytes", NULL);
    else
        add_real(object, "saved_bytes", per_step(training, module->saved_bytes));
    add_number(object, "peak_bytes", is_scope ? UNKNOWN : module->peak_bytes);
    if (training->has_module_times) {
        add_seconds(object, "forward_seconds", module->forward_ns / training->steps_measured);
        add_seconds(object, "backward_seconds", module->backward_ns / training->steps_measured);
    }
}

void add_training(cJSON *root, const training_profile *training)
{
    if (training->steps.count == 0 && training->modules.count == 0) {
        add_text(root, "profile", NULL);
        return;
    }
    cJSON *object = add_object(root, "profile");
    if (training->steps.count > 0) {
        cJSON *step = add_object(object, "step");
        add_number(step, "count", training->steps.count);
        add_parts(step, "seconds", training->steps.time_ns);
        add_parts(step, "gpu_seconds", training->steps.gpu_ns);
    } else {
        add_text(object, "step", NULL);
    }
    cJSON *modules = add_array(object, "modules"), *lines = add_array(object, "lines_at_peak");
    each (module, training->modules)
        add_module(modules, training, module);
    each (line, training->lines_at_peak)
        add_number(add_frame(add_object(lines, NULL), line->location), "bytes", line->bytes);
}
