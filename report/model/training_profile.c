#include "report/model/training_profile.h"

const char *step_part_name(step_part part)
{
    static const char *const names[STEP_PARTS] = {"data", "forward", "backward", "optimizer",
                                                  "other"};
    return names[part];
}

int64_t sum_of_parts(const int64_t parts[STEP_PARTS])
{
    int64_t sum = 0;
    for (step_part part = 0; part < STEP_PARTS; part++)
        sum += parts[part];
    return sum;
}

double per_step(const training_profile *training, int64_t total)
{
    return (double)total / (double)training->steps_measured;
}

void training_profile_free(training_profile *training)
{
    free(training->modules.items);
    free(training->lines_at_peak.items);
    free(training->parts.items);
    free(training->tensor_bytes.items);
    free(training->stacks.items);
}
