/* The arithmetic that follows a site's retained nodes. Each case is a program, a letter an event:
 * k makes a node in a new step and keeps it, t makes one that goes in the next step, w also drops
 * the oldest kept node, D drops all kept nodes, and B runs backward through them. */
#include "probes/pytorch/growth.h"
#include "tests/unit/unit.h"

static const struct {
    const char *program;
    gb_period_role role;
    uint64_t times, rises, stall, nodes, consumed, freed;
} cases[] = {
    {"tttttttt", GB_PERIOD_CURRENT, .rises = 0},
    {"kk", GB_PERIOD_CURRENT, .rises = 0},
    {"kkkkkkkk", GB_PERIOD_CURRENT, .rises = 6, .nodes = 6},
    {"ktttktttkttt", GB_PERIOD_CURRENT, .rises = 3, .stall = 1, .nodes = 3},
    {"kkkkkwwwwww", GB_PERIOD_CURRENT, .rises = 4, .stall = 5, .nodes = 4, .freed = 6},
    {"kkkkkkDk", GB_PERIOD_DROPPED, .times = 1, .rises = 4, .nodes = 4, .freed = 4},
    {"kkkkkkDkkkkDk", GB_PERIOD_DROPPED, .times = 2, .rises = 4, .nodes = 4, .freed = 4},
    {"kkkkkkBk", GB_PERIOD_CONSUMED, .times = 1, .rises = 4, .nodes = 4, .consumed = 5},
    {"kkkkkkBk", GB_PERIOD_DROPPED, .times = 0},
};

static void add_node(growth_tracker *tracker, const growth_birth *birth)
{
    growth_visit(tracker, birth);
    growth_count(tracker, 1);
}

static growth_tracker run(const char *program)
{
    growth_tracker tracker = {0};
    uint32_t kept[32], transient = 0;
    size_t oldest = 0, count = 0;
    for (uint64_t tick = 1; *program != '\0'; program++, tick++) {
        if (*program == 'D' || *program == 'B') {
            for (; oldest < count; oldest++)
                growth_remove(&tracker, &kept[oldest], 1,
                              *program == 'B' ? GROWTH_CONSUMED : GROWTH_FREED);
            continue;
        }
        add_node(&tracker, &(growth_birth){.tick = tick});
        growth_remove(&tracker, &transient, 1, GROWTH_FREED);
        *(*program == 't' ? &transient : &kept[count++]) = tracker.step;
        if (*program == 'w')
            growth_remove(&tracker, &kept[oldest++], 1, GROWTH_FREED);
    }
    return tracker;
}

TEST_EACH(a_period_has_the_counts_of_its_program, cases)
{
    growth_tracker tracker = run(cases[_i].program);
    const gb_period *period = &tracker.periods[cases[_i].role];
    ck_assert_uint_eq(tracker.times[cases[_i].role], cases[_i].times);
    ck_assert_uint_eq(period->rises, cases[_i].rises);
    ck_assert_uint_eq(period->stall, cases[_i].stall);
    ck_assert_uint_eq(period->height, cases[_i].nodes);
    ck_assert_uint_eq(period->consumed, cases[_i].consumed);
    ck_assert_uint_eq(period->freed, cases[_i].freed);
}

TEST(births_in_one_tick_are_one_step)
{
    growth_tracker tracker = {0};
    for (uint64_t birth = 0; birth < 50; birth++)
        add_node(&tracker, &(growth_birth){.tick = 1 + birth / 10});
    ck_assert_uint_eq(tracker.step, 5);
    ck_assert_uint_eq(growth_rises(&tracker), 3);
    ck_assert_uint_eq(tracker.periods[GB_PERIOD_CURRENT].height, 30);
}

TEST(a_running_sum_deepens_at_every_rise)
{
    growth_tracker tracker = {0};
    for (uint32_t step = 0; step < 10; step++)
        add_node(&tracker, &(growth_birth){.tick = step + 1, .span = step, .is_sum = step > 0});
    const gb_period *period = &tracker.periods[GB_PERIOD_CURRENT];
    ck_assert_uint_eq(period->rises, 8);
    ck_assert_uint_eq(period->deepenings, 8);
    ck_assert_uint_eq(period->sums, 8);
}

TEST(bytes_are_retained_by_their_amount)
{
    growth_tracker tracker = {0};
    uint32_t last_temporary = 0;
    for (uint64_t step = 1; step <= 10; step++) {
        growth_visit(&tracker, &(growth_birth){.tick = step});
        growth_count(&tracker, 100 * step);
        growth_remove(&tracker, &last_temporary, 7000, GROWTH_FREED);
        last_temporary = growth_count(&tracker, 7000);
    }
    ck_assert_uint_eq(growth_rises(&tracker), 8);
    ck_assert_uint_eq(tracker.periods[GB_PERIOD_CURRENT].height, UINT64_C(100) * (8 * 9 / 2));
}
