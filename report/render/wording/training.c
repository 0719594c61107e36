#include "report/render/wording/training.h"

#include "report/base/figures.h"
#include "report/base/strings.h"

sentences remarks_on_steps(phrase_context *words)
{
    const training_profile *training = &words->result->training;
    int64_t waited_ns = training->steps.time_ns[PART_DATA];
    int64_t total_ns = sum_of_parts(training->steps.time_ns);
    sentences remarks = {0};
    if (waited_ns > total_ns / 2)
        push(remarks, PHRASE("the job mostly waits for data (%s of its time): give the DataLoader "
                             "more workers, or make each item cheaper to load",
                             figure_share(waited_ns, total_ns).text));
    for (step_part part = 0; part < STEP_PARTS; part++)
        if (training->slowdowns[part].late_ns > 0)
            push(remarks,
                 PHRASE("the '%s' part gets slower as the job goes on: from %s to %s a step",
                        step_part_name(part),
                        figure_duration(training->slowdowns[part].early_ns).text,
                        figure_duration(training->slowdowns[part].late_ns).text));
    pool_adopt(&words->memory, (void *)remarks.items);
    return remarks;
}

const char *phrase_module(phrase_context *words, const module_profile *module)
{
    if (module->depth == 0)
        return module->model[0] != '\0' ? module->model : "all name scopes";
    return PHRASE(
        "%s%s%s", module->path, module->class != NULL ? PHRASE(" (%s)", module->class) : "",
        module->repeats > 0 ? PHRASE(", and %s like it", figure_count(module->repeats).text) : "");
}

const char *phrase_short_location(phrase_context *words, const frame *location)
{
    const char *whole = phrase_location(words, location), *packages = strstr(whole, "-packages/");
    return packages != NULL ? strchr(packages, '/') + 1 : whole;
}

vocabulary vocabulary_of(const report *result)
{
    const totals *sums = &result->totals;
    bool has_builds = sums->traces + sums->compiles > 0;
    if (sums->nodes == 0 && !has_builds && result->runtimes.count == 1 &&
        equals(result->runtimes.items[0], "pytorch"))
        return (vocabulary){"Backward passes", "backward pass", "Pass", "Autograd nodes"};
    if (sums->nodes + sums->autograd_nodes == 0 && has_builds)
        return (vocabulary){"Calls", "call", "Function", sums->traces > 0 ? "Traces" : "Compiles"};
    if (sums->nodes > 0 && sums->autograd_nodes == 0 && !has_builds)
        return (vocabulary){"Session runs", "run", "Fetches", "Nodes"};
    return (vocabulary){"Runs", "run", "What runs", "Units"};
}
