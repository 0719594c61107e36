#include "probes/pytorch/profile/steps.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/spool/phase.h"

enum {
    MOST_NESTED = 8,
    BLOCKS_PER_AGE = 256, /* a block ends once it has this fraction of the steps so far */
};

/* The most that a kill loses: of the parts, and of the costs, which are far more to write. */
static const uint64_t LONGEST_BLOCK_NS = UINT64_C(1000) * 1000 * 1000;
static const uint64_t LONGEST_COSTS_PAUSE_NS = UINT64_C(5000) * 1000 * 1000;

typedef struct stay {
    gb_step_part part;
    const void *token;
    cost *place;
} stay;

typedef struct timer {
    gb_steps_record block;
    uint64_t passes; /* these two include the block's */
    uint64_t calls;
    uint64_t since_ns; /* when the innermost stay began or went on; 0 before the first step */
    uint64_t constructed_ns;
    uint64_t costs_due_at; /* this many steps */
    uint64_t costs_due_ns;
    size_t depth; /* the index of the innermost stay. Stay 0 is the other part. */
    stay stays[MOST_NESTED];
    struct timer *next;
} timer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the list */
static timer *timers;
static pthread_key_t thread_end;
static GB_HOT_DATA bool records_spans;

/* A timer from before the last reset is not on the list. */
static GB_HOT_DATA _Atomic uint64_t generation;

static GB_THREAD_LOCAL struct {
    timer *own;
    uint64_t generation;
} this_thread;

static timer *existing_timer(void)
{
    return this_thread.generation == generation ? this_thread.own : NULL;
}

GB_COLD static timer *new_timer(void)
{
    GB_KEEP_ERRNO;
    timer *own = malloc(sizeof *own);
    if (own == NULL)
        return NULL;
    free(this_thread.own);
    *own = (timer){.block.thread = gb_thread_number(), .stays[0].part = GB_PART_OTHER};
    pthread_mutex_lock(&lock);
    own->next = timers;
    timers = own;
    this_thread.generation = generation;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(thread_end, own);
    return this_thread.own = own;
}

static timer *own_timer(void)
{
    return existing_timer() ?: new_timer();
}

GB_COLD static void end_block(timer *own, bool has_costs)
{
    own->block.has_costs = has_costs;
    if (own->since_ns != 0)
        GB_LOG(GB_RECORD_STEPS, GB_BODY(own->block));
    own->block = (gb_steps_record){.begin_ns = own->since_ns, .thread = own->block.thread};
}

/* A thread that has made no backward pass counts the calls of modules as its steps. */
static void end_block_if_due(timer *own)
{
    uint64_t steps = own->passes > 0 ? own->passes : own->calls;
    uint64_t in_block = own->passes > 0 ? own->block.passes : own->block.calls;
    if (in_block * BLOCKS_PER_AGE <= steps &&
        own->since_ns - own->block.begin_ns < LONGEST_BLOCK_NS)
        return;
    bool wants_costs = in_block > 0 && (own->passes == 1 || steps >= own->costs_due_at ||
                                        own->since_ns >= own->costs_due_ns);
    if (wants_costs) {
        own->costs_due_at = 2 * steps;
        own->costs_due_ns = own->since_ns + LONGEST_COSTS_PAUSE_NS;
    }
    end_block(own, wants_costs && costs_flush());
}

GB_COLD static void record_span(gb_step_span_record span)
{
    GB_LOG(GB_RECORD_STEP_SPAN, GB_BODY(span));
}

static void charge_until(timer *own, uint64_t now_ns)
{
    const stay *current = &own->stays[own->depth];
    if (own->since_ns == 0 || now_ns <= own->since_ns)
        return;
    own->block.time_ns[current->part] += now_ns - own->since_ns;
    if (current->place != NULL)
        cost_add(&current->place->time_ns, now_ns - own->since_ns);
    if (records_spans && current->part != GB_PART_OTHER)
        record_span((gb_step_span_record){own->since_ns, now_ns, own->block.thread, current->part});
    own->since_ns = now_ns;
}

/* An optimizer that is given a closure has the other parts inside it. */
bool step_may_enter(gb_step_part part)
{
    const timer *own = existing_timer();
    gb_step_part current = own != NULL ? own->stays[own->depth].part : GB_PART_OTHER;
    return current != part && current != GB_PART_DATA && current != GB_PART_BACKWARD;
}

static timer *enter(stay entered, uint64_t now_ns)
{
    timer *own = own_timer();
    if (own == NULL || own->depth + 1 == MOST_NESTED)
        return NULL;
    if (own->since_ns == 0)
        own->block.begin_ns = own->since_ns = now_ns;
    charge_until(own, now_ns);
    if (entered.part == GB_PART_DATA || entered.part == GB_PART_FORWARD)
        end_block_if_due(own);
    own->stays[++own->depth] = entered;
    return own;
}

void step_enter(gb_step_part part, const void *token, cost *place, uint64_t now_ns)
{
    timer *own = enter((stay){part, token, place}, now_ns);
    if (own != NULL && part == GB_PART_FORWARD) {
        own->calls++;
        own->block.calls++;
    }
}

void step_leave(const void *token, uint64_t now_ns)
{
    timer *own = existing_timer();
    size_t found = own != NULL ? own->depth : 0;
    while (found > 0 && own->stays[found].token != token)
        found--;
    if (found == 0)
        return;
    charge_until(own, now_ns);
    own->depth = found - 1;
}

void step_count_pass(void)
{
    timer *own = existing_timer();
    if (own != NULL) {
        own->passes++;
        own->block.passes++;
    }
}

void step_note_construction(void)
{
    timer *own = step_may_enter(GB_PART_FORWARD) ? own_timer() : NULL;
    if (own != NULL)
        own->constructed_ns = gb_now_ns();
}

void step_note_birth(cost *place)
{
    timer *own = existing_timer();
    if (own != NULL && own->constructed_ns > own->since_ns &&
        enter((stay){GB_PART_FORWARD, &this_thread, place}, own->constructed_ns) != NULL)
        step_leave(&this_thread, gb_now_ns());
}

static void end_thread(void *ended)
{
    pthread_mutex_lock(&lock);
    timer **link = &timers;
    while (*link != NULL && *link != ended)
        link = &(*link)->next;
    if (*link != NULL) {
        end_block(ended, false);
        *link = (*link)->next;
    }
    pthread_mutex_unlock(&lock);
    this_thread.own = NULL;
    free(ended);
}

bool steps_open(void)
{
    records_spans = gb_job_settings()->watches_gpu;
    return pthread_key_create(&thread_end, end_thread) == 0;
}

/* The last record says that the costs are whole, even if every thread that stepped has ended. */
void steps_flush(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (timer *one = timers; one != NULL; one = one->next)
        end_block(one, false);
    timers = NULL;
    generation++;
    pthread_mutex_unlock(&lock);
    gb_steps_record last = {.has_costs = true};
    if (costs_flush())
        GB_LOG(GB_RECORD_STEPS, GB_BODY(last));
}

void steps_reset(bool is_forked_child)
{
    if (is_forked_child)
        pthread_mutex_init(&lock, NULL);
    pthread_mutex_lock(&lock);
    timers = NULL;
    generation++;
    pthread_mutex_unlock(&lock);
}
