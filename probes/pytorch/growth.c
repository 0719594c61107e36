#include "probes/pytorch/growth.h"

#include "probes/base/guest.h"

static void rise(growth_tracker *tracker, const growth_birth *birth)
{
    gb_period *period = &tracker->periods[GB_PERIOD_CURRENT];
    period->height = tracker->retained - tracker->base;
    period->stall = 0;
    period->deepenings += tracker->span > tracker->last_span;
    period->sums += tracker->is_sum;
    period->last_bytes = birth->bytes;
    period->end_ns = birth->time_ns;
    if (period->rises++ == 0) {
        period->first_step = tracker->step + 1;
        period->first_bytes = period->last_bytes;
        period->begin_ns = period->end_ns;
    }
}

static bool has_fallen(const growth_tracker *tracker)
{
    uint64_t height = tracker->periods[GB_PERIOD_CURRENT].height;
    return height > 0 && GB_FALL_ONE_IN * (tracker->base + height - tracker->retained) >= height;
}

static void end_period(growth_tracker *tracker)
{
    gb_period *period = &tracker->periods[GB_PERIOD_CURRENT];
    gb_period_role ending =
        gb_is_consumed(period->height, period->consumed) ? GB_PERIOD_CONSUMED : GB_PERIOD_DROPPED;
    tracker->times[ending]++;
    if (period->rises > tracker->periods[ending].rises)
        tracker->periods[ending] = *period;
    *period = (gb_period){0};
}

/* Returns whether the period rose. */
GB_HOT static bool advance_period(growth_tracker *tracker, const growth_birth *birth)
{
    gb_period *period = &tracker->periods[GB_PERIOD_CURRENT];
    bool rises = tracker->retained > tracker->base + period->height;
    tracker->is_changed |= period->rises > 0 || tracker->retained > tracker->base;
    if (rises)
        rise(tracker, birth);
    else if (has_fallen(tracker))
        end_period(tracker);
    else
        period->stall++;
    tracker->has_period = period->rises > 0;
    if (tracker->has_period) {
        period->steps++;
        period->last_run = birth->runs;
    } else {
        period->stall = period->consumed = period->freed = 0;
    }
    return rises;
}

/* What the last step made counts as retained only afterwards: a loop's variables hold it until now.
 */
static bool begin_step(growth_tracker *tracker, const growth_birth *birth)
{
    bool rises = gb_unlikely(tracker->has_period || tracker->retained > tracker->base) &&
                 advance_period(tracker, birth);
    if (!tracker->has_period)
        tracker->base = tracker->retained;
    tracker->tick = birth->tick;
    tracker->step = tracker->step < UINT32_MAX ? tracker->step + 1 : 1;
    tracker->retained += tracker->fresh;
    tracker->fresh = tracker->visits = 0;
    tracker->last_span = tracker->span;
    tracker->span = 0;
    tracker->is_sum = false;
    return rises;
}

bool growth_visit(growth_tracker *tracker, const growth_birth *birth)
{
    bool rose = (birth->tick > tracker->tick || tracker->step == 0) && begin_step(tracker, birth);
    tracker->visits++;
    tracker->span = birth->span > tracker->span ? birth->span : tracker->span;
    tracker->is_sum |= birth->is_sum;
    return rose;
}

void growth_remove(growth_tracker *tracker, uint32_t *step, uint64_t amount, growth_exit how)
{
    gb_period *period = &tracker->periods[GB_PERIOD_CURRENT];
    if (*step == 0)
        return;
    if (*step == tracker->step) {
        tracker->fresh -= amount;
    } else {
        tracker->retained -= amount;
        if (gb_unlikely(how == GROWTH_CONSUMED || growth_is_old(tracker, *step))) {
            *(how == GROWTH_CONSUMED ? &period->consumed : &period->freed) += amount;
            tracker->has_period = true;
        }
        tracker->is_changed |= tracker->has_period && period->rises > 0;
    }
    *step = 0;
}
