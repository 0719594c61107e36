/* Stands in for malloc, to count miniflow's allocations and to make them fail.
 * usage: miniflow_memory failures|steady|fork [STEPS] */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miniflow.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

static long requests, doomed = -1, live;

static bool is_granted(void)
{
    if (requests++ == doomed)
        errno = ENOMEM;
    return requests - 1 != doomed;
}

static void *counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

void *malloc(size_t size)
{
    return is_granted() ? counted(__libc_malloc(size)) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return is_granted() ? counted(__libc_calloc(count, size)) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return is_granted() ? counted(__libc_memalign(alignment, size)) : NULL;
}

void *realloc(void *memory, size_t size)
{
    if (memory == NULL)
        return malloc(size);
    return is_granted() ? __libc_realloc(memory, size) : NULL;
}

void free(void *memory)
{
    live -= memory != NULL;
    __libc_free(memory);
}

static int refusals;

static void note_refusal(void)
{
    if (strstr(mf_error(), "memory") == NULL)
        errx(1, "allocation %ld: %s", doomed, mf_error());
    refusals++;
}

/* Only one allocation fails, so what it spoils must succeed when it is tried again. */
#define PERSIST(attempt)                                             \
    do {                                                             \
        if (!(attempt) && (note_refusal(), !(attempt)))              \
            errx(1, "after allocation %ld: %s", doomed, mf_error()); \
    } while (0)

typedef struct model {
    mf_graph *graph;
    mf_node *x, *queue, *weights, *fill, *steps;
    mf_session *session;
} model;

static mf_node *is_unfinished(mf_node *const *values, void *context)
{
    return mf_less(values[0], mf_integer(((model *)context)->graph, 2));
}

static void train(mf_node **values, void *context)
{
    const model *m = context;
    mf_node *y = mf_tanh(mf_matmul(mf_dequeue(m->queue, 2), m->weights));
    mf_node *loss = mf_concat((mf_node *[]){m->x, y}, 2, 0);
    mf_node *step = mf_adam(loss, mf_scalar(m->graph, 0.1F), 0.9F, 0.99F, 1e-8F);
    values[0] = mf_after(mf_add(values[0], mf_integer(m->graph, 1)), step);
}

static model open_model(void)
{
    model m;
    PERSIST(m.graph = mf_graph_new());
    PERSIST(m.x = mf_placeholder(m.graph, MF_FLOAT32, MF_SHAPE(MF_ANY, 2)));
    PERSIST(m.weights = mf_variable(mf_random_normal(m.graph, MF_SHAPE(2, 2), 0, 1, 1)));
    PERSIST(mf_name(m.weights, "weights"));
    PERSIST(m.queue = mf_queue(m.graph, 4, MF_FLOAT32, MF_SHAPE(2)));
    PERSIST(m.fill = mf_enqueue(m.queue, m.x));
    PERSIST(
        (m.steps = mf_integer(m.graph, 0), mf_while_loop(&m.steps, 1, is_unfinished, train, &m)));
    PERSIST(m.session = mf_session_new(m.graph));
    mf_node *initializer;
    PERSIST(initializer = mf_initializer(m.graph));
    PERSIST(mf_run(m.session, NULL, 0, &initializer, 1, NULL));
    return m;
}

static void step(const model *m)
{
    mf_feed feed = {m->x, {MF_FLOAT32, MF_SHAPE(4, 2), (float[]){1, 2, 3, 4, 5, 6, 7, 8}}};
    PERSIST(mf_run(m->session, &feed, 1, (mf_node *[]){m->fill, m->steps}, 2, NULL));
}

static float train_save_and_load(void)
{
    model m = open_model();
    step(&m);
    mf_session *loaded;
    PERSIST(mf_save(m.session, "model"));
    PERSIST(loaded = mf_load("model"));
    mf_node *weights = mf_find(mf_graph_of(loaded), "weights");
    mf_tensor result;
    PERSIST(mf_run(loaded, NULL, 0, &weights, 1, &result));
    float first = *(const float *)result.data;
    mf_session_free(loaded);
    mf_session_free(m.session);
    mf_graph_free(m.graph);
    return first;
}

static void fail_each_allocation(void)
{
    float expected = train_save_and_load();
    long count = requests, live_before = live;
    for (doomed = 0; doomed < count; doomed++) {
        requests = 0;
        if (train_save_and_load() != expected)
            errx(1, "allocation %ld changed the result", doomed);
        if (live != live_before)
            errx(1, "allocation %ld leaked %ld blocks", doomed, live - live_before);
    }
    doomed = -1;
    printf("%d refusals\n", refusals);
}

static void run_steadily(long steps)
{
    model m = open_model();
    step(&m);
    long before = requests;
    while (steps-- > 0)
        step(&m);
    printf("%ld allocations\n", requests - before);
}

static void multiply_across_a_fork(void)
{
    mf_graph *graph = mf_graph_new();
    mf_node *ones = mf_fill(graph, MF_SHAPE(512, 512), 1), *product = mf_matmul(ones, ones);
    mf_session *session = mf_session_new(graph);
    mf_tensor result;
    PERSIST(mf_run(session, NULL, 0, &product, 1, &result));
    if (fork() == 0) {
        alarm(60);
        PERSIST(mf_run(session, NULL, 0, &product, 1, &result));
        printf("%g\n", *(const float *)result.data);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "steady") == 0)
        run_steadily(strtol(argv[2], NULL, 10));
    else if (argc > 1 && strcmp(argv[1], "fork") == 0)
        multiply_across_a_fork();
    else
        fail_each_allocation();
}
