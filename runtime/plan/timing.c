/* Times each op for `graphbloat run --profile-ops`. It wraps the kernels, so a plan that is not
 * timed pays nothing. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runtime/plan/step.h"

/* How often times are reported, which is the most that is lost if the job is killed. */
static const uint64_t REPORT_INTERVAL_NS = UINT64_C(100) * 1000 * 1000;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mf_plan *timed_plans;
static pid_t owner; /* a forked child has its parent's unreported times, and perhaps a held lock */

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool catch_up(mf_device *device)
{
    return !device->is_asynchronous || device->wait(device);
}

/* Runs a kernel and times it. On an asynchronous device it waits before and after, so that the op
 * runs alone. */
static bool run_timed(const mf_call *call)
{
    mf_step *step = (mf_step *)call;
    if (!catch_up(call->device))
        return false;
    uint64_t begin_ns = now_ns();
    bool ok = step->timed_kernel(call) && catch_up(call->device);
    step->time_ns += now_ns() - begin_ns;
    step->calls++;
    return ok;
}

static void report_times(mf_plan *plan)
{
    for (mf_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->calls > 0)
            gb_op_timed(plan->watched, step->call.node->index + 1, step->calls, step->time_ns);
        step->calls = step->time_ns = 0;
    }
}

/* A program need not free its sessions. */
static void report_at_exit(void)
{
    if (owner != getpid())
        return;
    pthread_mutex_lock(&lock);
    for (mf_plan *plan = timed_plans; plan != NULL; plan = plan->next_timed)
        report_times(plan);
    pthread_mutex_unlock(&lock);
}

static void watch_exit(void)
{
    owner = atexit(report_at_exit) == 0 ? getpid() : 0;
}

static void list_as_timed(mf_plan *plan)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    if (owner != getpid())
        return;
    pthread_mutex_lock(&lock);
    plan->next_timed = timed_plans;
    if (timed_plans != NULL)
        timed_plans->timed_link = &plan->next_timed;
    *(plan->timed_link = &timed_plans) = plan;
    pthread_mutex_unlock(&lock);
}

void mf_start_timing(mf_plan *plan)
{
    list_as_timed(plan);
    plan->is_timed = true;
    for (mf_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        /* A loop's time is that of the steps in it, which must not count twice. */
        if (step->kernel == NULL || (step->call.node->op->traits & MF_ENDS_LOOP))
            continue;
        step->timed_kernel = step->kernel;
        step->kernel = run_timed;
    }
}

void mf_stop_timing(mf_plan *plan)
{
    report_times(plan);
    if (plan->timed_link == NULL || owner != getpid())
        return;
    pthread_mutex_lock(&lock);
    *plan->timed_link = plan->next_timed;
    if (plan->next_timed != NULL)
        plan->next_timed->timed_link = plan->timed_link;
    pthread_mutex_unlock(&lock);
}

void mf_report_times_if_due(mf_plan *plan)
{
    uint64_t now = now_ns();
    if (now < plan->next_report_ns)
        return;
    report_times(plan);
    plan->next_report_ns = now + REPORT_INTERVAL_NS;
}
