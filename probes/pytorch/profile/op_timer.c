#include "probes/pytorch/profile/op_timer.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/base/strings.h"
#include "probes/spool/phase.h"

/* The engine's work around a node, such as summing gradients. It is counted with the node. */
#define EVALUATION "autograd::engine::evaluate_function: "

enum {
    MOST_NESTED = 256 /* the time of deeper ops goes to the one at this depth */
};

typedef struct open_op {
    const void *token;
    cost *place;
    op_cost *sums;
    const op_cost *outermost; /* for the ops inside it */
    uint64_t begin_ns;
    uint64_t inner_ns;
    bool is_backward;
    bool is_evaluation;
    bool is_native; /* no Python runs inside it, so the ops there have its place */
} open_op;

typedef struct op_stack {
    size_t depth;    /* the index of the innermost op. Op 0 stands for none. */
    cost *last_node; /* AccumulateGrad has no line, and is charged with the node before it */
    open_op ops[MOST_NESTED];
} op_stack;

static cost *(*locate_thread)(void);
static pthread_key_t thread_end;
static GB_THREAD_LOCAL op_stack *this_thread;

static void end_thread(void *stack)
{
    this_thread = NULL;
    free(stack);
}

bool op_timer_open(cost *(*locate)(void))
{
    locate_thread = locate;
    return pthread_key_create(&thread_end, end_thread) == 0;
}

/* Returns the innermost op, or NULL if there is no room for another. */
static open_op *make_room(void)
{
    if (this_thread == NULL && (this_thread = calloc(1, sizeof *this_thread)) != NULL)
        pthread_setspecific(thread_end, this_thread);
    bool has_room = this_thread != NULL && this_thread->depth + 1 < MOST_NESTED;
    return has_room ? &this_thread->ops[this_thread->depth] : NULL;
}

static void push(open_op opened)
{
    opened.begin_ns = gb_now_ns();
    this_thread->ops[++this_thread->depth] = opened;
}

/* Finding a place is slow the first time, and is no part of the outer op's time. */
static cost *locate_inside(open_op *outer)
{
    uint64_t begin_ns = this_thread->depth > 0 ? gb_now_ns() : 0;
    cost *place = locate_thread();
    outer->inner_ns += begin_ns != 0 ? gb_now_ns() - begin_ns : 0;
    return place;
}

void op_begin(const void *token, const char *name)
{
    open_op *outer = make_room();
    if (outer == NULL)
        return;
    open_op op = {.token = token, .place = outer->place, .is_native = starts_with(name, "aten::")};
    op.is_evaluation = !op.is_native && starts_with(name, EVALUATION);
    op.is_backward = op.is_evaluation || outer->is_backward;
    if (op.is_evaluation) {
        name += strlen(EVALUATION);
        op.place = this_thread->last_node ? this_thread->last_node : cost_at(GB_SITE_UNKNOWN, NULL);
    } else if (!op.is_backward && !outer->is_native) {
        op.place = locate_inside(outer);
    }
    bool is_node = outer->is_evaluation && strcmp(name, outer->sums->name) == 0;
    const op_cost *outermost = op.is_evaluation || is_node ? NULL : outer->outermost;
    op.sums = op_cost_at(op.place, outermost, name, op.is_backward);
    op.outermost = outermost != NULL ? outermost : op.is_native || op.is_backward ? op.sums : NULL;
    push(op);
}

/* A module that is called in backward, as under checkpointing, has the line of the node. */
GB_NOINLINE void op_begin_module(const void *token, const module_name *module)
{
    open_op *outer = make_room();
    if (outer == NULL)
        return;
    cost *place = outer->is_backward ? cost_at(outer->place->site, module) : locate_inside(outer);
    push((open_op){.token = token,
                   .place = place,
                   .sums = op_cost_at(place, NULL, "", outer->is_backward),
                   .is_backward = outer->is_backward});
}

GB_NOINLINE void op_begin_pass(const void *token, cost *place)
{
    if (make_room() == NULL)
        return;
    this_thread->last_node = place;
    push((open_op){.token = token,
                   .place = place,
                   .sums = op_cost_at(place, NULL, "", true),
                   .is_backward = true});
}

GB_NOINLINE void op_note_node(cost *place)
{
    open_op *op = this_thread != NULL ? &this_thread->ops[this_thread->depth] : NULL;
    if (op == NULL || !op->is_evaluation)
        return;
    op->place = this_thread->last_node = place;
    op->outermost = op->sums = op_cost_at(place, NULL, op->sums->name, true);
}

/* Ranges need not nest. Those that are still open inside the op are given up. */
GB_NOINLINE void op_end(const void *token)
{
    size_t found = this_thread != NULL ? this_thread->depth : 0;
    while (found > 0 && this_thread->ops[found].token != token)
        found--;
    if (found == 0)
        return;
    open_op *op = &this_thread->ops[found];
    uint64_t total_ns = gb_now_ns() - op->begin_ns, inner_ns = 0;
    for (size_t i = found; i <= this_thread->depth; i++)
        inner_ns += this_thread->ops[i].inner_ns;
    cost_add(&op->sums->self_ns, total_ns - inner_ns);
    cost_add(&op->sums->calls, !op->is_evaluation);
    op[-1].inner_ns += total_ns;
    this_thread->depth = found - 1;
}
