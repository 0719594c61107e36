/* A miniflow job that does what its arguments say, in order, and prints the sum of its results
 * after each. usage: steps NAME[=VALUE]...    steps.py is the same job in Python.
 * If there is a file called "counts", it keeps its own counts there, which outlive any death. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miniflow.h"

enum {
    THREADS = 16,
    CHILDREN = 20,
    REUSED_DESCRIPTORS = 8,
    RUNS_PER_NODE = 20,
};

typedef struct model {
    mf_node *one;
    mf_session *session;
    double sum;
} model;

typedef struct tally {
    _Atomic long begun, done;
} tally;

static struct counts {
    tally runs, nodes;
} unkept, *counts = &unkept;

static model main_model;
static char **next_step;
static const char *value;
static long count;

static model open_model(void)
{
    mf_graph *graph = mf_graph_new();
    counts->nodes.begun++;
    mf_node *one = mf_scalar(graph, 1);
    counts->nodes.done++;
    return (model){one, mf_session_new(graph), 0};
}

static void run(model *m, mf_node *fetch)
{
    mf_tensor result;
    counts->runs.begun++;
    if (!mf_run(m->session, NULL, 0, &fetch, 1, &result))
        abort();
    counts->runs.done++;
    m->sum += *(const float *)result.data;
}

static void grow_by(model *m, long nodes)
{
    for (long i = 0; i < nodes; i++) {
        counts->nodes.begun++;
        mf_node *two = mf_add(m->one, m->one); /* BLOAT */
        counts->nodes.done++;
        run(m, two);
    }
}

static void work(void)
{
    for (long i = 0; i < count; i++)
        run(&main_model, main_model.one);
}

static void grow(void)
{
    grow_by(&main_model, count);
}

static void train_model(model *m)
{
    for (long i = 0; i < count; i++) {
        grow_by(m, 1);
        for (int j = 1; j < RUNS_PER_NODE; j++)
            run(m, m->one);
    }
}

static void train(void)
{
    train_model(&main_model);
}

static void *train_own_model(void *own)
{
    *(model *)own = open_model();
    train_model(own);
    return NULL;
}

/* Calls `act` CHILDREN times, while THREADS threads train. */
static void amid_threads(void (*act)(void))
{
    pthread_t workers[THREADS];
    model models[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, train_own_model, &models[i]);
    for (int i = 0; i < CHILDREN && act != NULL; i++)
        act();
    for (int status; wait(&status) > 0;)
        main_model.sum += status;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i], NULL);
        main_model.sum += models[i].sum;
    }
}

static void threads(void)
{
    amid_threads(NULL);
}

static void fork_and_grow(void)
{
    if (fork() == 0) {
        grow();
        _exit(0);
    }
}

static void fork_and_wait(void)
{
    fork_and_grow();
    wait(NULL);
}

static void forks(void)
{
    amid_threads(fork_and_grow);
}

/* One child fails to exec, and so leaves through the probe's _exit, in its parent's memory. */
static void vfork_twice(void)
{
    char step[32];
    snprintf(step, sizeof step, "grow=%ld", count);
    for (volatile int i = 0; i < 2; i++)
        if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
            execl(i == 0 ? "/proc/self/exe" : "/", "steps", step, NULL); /* NOLINT(*Vfork) */
            _exit(0);
        }
}

static void vforks(void)
{
    amid_threads(vfork_twice);
}

static void load_and_unload(void)
{
    void *library = dlopen("./plugin.so", RTLD_NOW);
    mf_node *(*twice)(mf_node *) = dlsym(library, "twice");
    for (long i = 0; i < count; i++)
        run(&main_model, twice(main_model.one));
    dlclose(library);
}

static void unloads(void)
{
    amid_threads(load_and_unload);
}

static void exec(void)
{
    next_step[-1] = "steps";
    execv("/proc/self/exe", next_step - 1);
}

static void double_fork(void)
{
    if (fork() != 0 || setsid() < 0 || fork() != 0)
        _exit(0);
}

static void reuse_descriptors(void)
{
    closefrom(3);
    for (int i = 0; i < REUSED_DESCRIPTORS; i++)
        if (open("mine", O_RDWR | O_CREAT | O_APPEND, 0600) != 3 + i)
            abort();
}

static void write_descriptors(void)
{
    for (int i = 0; i < REUSED_DESCRIPTORS; i++)
        if (dprintf(3 + i, "%d", i) != 1)
            abort();
}

static void change_directory(void)
{
    if (chdir(value) != 0)
        abort();
}

static void shell(void)
{
    main_model.sum += system(value);
}

static void wait_for_line(void)
{
    puts("paused");
    fflush(stdout);
    for (int letter = 0; letter != '\n' && letter != EOF;)
        letter = getchar();
}

static void crash(void)
{
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void exit_at_once(void)
{
    (count % 2 == 0 ? _exit : _Exit)((int)count);
}

static void *count_unlocked(void *unused)
{
    count++;
    return unused;
}

/* For ThreadSanitizer to find. */
static void race(void)
{
    pthread_t workers[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&workers[i], NULL, count_unlocked, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(workers[i], NULL);
}

static const struct step {
    const char *name;
    void (*act)(void);
} steps[] = {
    {"work", work},
    {"grow", grow},
    {"train", train},
    {"threads", threads},
    {"fork", fork_and_wait},
    {"forks", forks},
    {"vforks", vforks},
    {"unloads", unloads},
    {"exec", exec},
    {"double_fork", double_fork},
    {"reuse_descriptors", reuse_descriptors},
    {"write_descriptors", write_descriptors},
    {"chdir", change_directory},
    {"sh", shell},
    {"pause", wait_for_line},
    {"crash", crash},
    {"abort", abort},
    {"_exit", exit_at_once},
    {"race", race},
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    int descriptor = open("counts", O_RDWR | O_CLOEXEC);
    if (descriptor >= 0)
        counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    main_model = open_model();
    for (next_step = argv + 1; next_step < argv + argc;) {
        const char *word = *next_step++;
        size_t length = strcspn(word, "=");
        value = word + length + (word[length] == '=');
        count = strtol(value, NULL, 10);
        const struct step *step = steps;
        while (strlen(step->name) != length || strncmp(step->name, word, length) != 0)
            if ((++step)->name == NULL)
                return 2;
        step->act();
        printf("sum %.0f\n", main_model.sum);
        fflush(stdout);
    }
    return 0;
}
