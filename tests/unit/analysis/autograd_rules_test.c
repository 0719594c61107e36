/* Which periods of growth are bloat. Each case is one site's counts, as a loop would leave them. */
#include "report/analysis/autograd/sites.h"
#include "tests/unit/unit.h"

typedef enum shape {
    LIST,
    SUM,
    RECURRENCE
} shape;

static const struct rule_case {
    const char *name;
    bool is_bloat;
    step_clock clock;
    shape shape;
    int64_t iterations;
    job_state state;
    period_role role;
    int64_t stall, freed, consumed, longest_consumed, garbage, models, bytes, is_in_call;
} cases[] = {
    {"a history of losses", true, CLOCK_BACKWARD, LIST, .iterations = 200},
    {"a job of three steps", true, CLOCK_BACKWARD, SUM, .iterations = 3},
    {"an epoch's sum", true, CLOCK_BACKWARD, SUM, 12, .role = PERIOD_DROPPED},
    {"a sum for the log", false, CLOCK_BACKWARD, SUM, 10, .role = PERIOD_DROPPED},
    {"a window", false, CLOCK_BACKWARD, LIST, 100, .stall = 30, .freed = 30},
    {"a window that is filling", false, CLOCK_BACKWARD, LIST, 100, .state = JOB_RUNNING},
    {"a list in a running job", true, CLOCK_BACKWARD, LIST, 128, .state = JOB_RUNNING},
    {"a sum in a running job", true, CLOCK_BACKWARD, SUM, 20, .state = JOB_RUNNING},
    {"a list in a killed job", true, CLOCK_BACKWARD, LIST, 64, .state = JOB_CUT_SHORT},
    {"the losses of a warm-up", true, CLOCK_BACKWARD, LIST, 70, .stall = 50},
    {"garbage", false, CLOCK_BACKWARD, LIST, 150, .garbage = 60},
    {"a result for each fold", false, CLOCK_BACKWARD, LIST, 12, .freed = 9, .models = 12},
    {"predictions", true, CLOCK_FORWARD, LIST, .iterations = 20},
    {"a few samples", false, CLOCK_FORWARD, LIST, .iterations = 19},
    {"generation", true, CLOCK_FORWARD, RECURRENCE, .iterations = 64},
    {"a short sequence", false, CLOCK_FORWARD, RECURRENCE, .iterations = 63},
    {"accumulated gradients", false, CLOCK_FORWARD, SUM, 100, .consumed = 98},
    {"a longer rollout", false, CLOCK_FORWARD, LIST, 200, .longest_consumed = 100},
    {"a rollout that never ends", true, CLOCK_FORWARD, LIST, 201, .longest_consumed = 100},
    {"a first rollout", false, CLOCK_FORWARD, LIST, 1000, .state = JOB_RUNNING},
    {"a gigabyte", true, CLOCK_FORWARD, LIST, 20, JOB_CUT_SHORT, .bytes = 1000000000},
    {"large outputs, killed", true, CLOCK_BACKWARD, LIST, 6, JOB_CUT_SHORT, .bytes = 250000000},
    {"five of them", false, CLOCK_BACKWARD, LIST, 5, JOB_CUT_SHORT, .bytes = 250000000},
    {"a server's cache", true, CLOCK_FORWARD, LIST, 26, JOB_CUT_SHORT, .bytes = 100000000},
    {"a large sampler", true, CLOCK_FORWARD, RECURRENCE, 50, .bytes = 300000000},
    {"a large first rollout", false, CLOCK_FORWARD, LIST, 200, JOB_RUNNING, .bytes = 200000000},
    {"one call of a scan", false, CLOCK_FORWARD, RECURRENCE, 500, .is_in_call = true},
    {"one call of a large pipeline", true, CLOCK_FORWARD, RECURRENCE, 50, .bytes = 300000000,
     .is_in_call = true},
    {"a large forward that is under way", false, CLOCK_FORWARD, RECURRENCE, 500, JOB_RUNNING,
     .bytes = 3000000000, .is_in_call = true},
};

TEST_EACH(growth_is_told_from_its_look_alikes, cases)
{
    const struct rule_case *given = &cases[_i];
    int64_t rises = given->iterations - (given->stall == 0 ? 2 : 0);
    autograd_site site = {
        .live = given->iterations,
        .reachable = given->garbage > 0 ? 1 : given->iterations,
        .models = given->models,
        .garbage = given->garbage,
    };
    site.periods[given->clock][given->role] = (period){
        .clock = given->clock,
        .role = given->role,
        .first_step = 3,
        .steps = rises + given->stall,
        .rises = rises,
        .stall = given->stall,
        .deepenings = given->shape != LIST ? rises : 0,
        .sums = given->shape == SUM ? rises : 0,
        .height = rises,
        .consumed = given->consumed,
        .freed = given->freed,
    };
    job_facts facts = {.state = given->state, .is_in_call = given->is_in_call};
    facts.bytes[given->clock][PERIOD_CURRENT] = given->bytes;
    facts.longest_consumed[given->clock] = given->longest_consumed;
    ck_assert_msg((find_growth(&site, &facts) != NULL) == given->is_bloat, "%s", given->name);
}
