#include "probes/recorder/job.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "probes/base/guest.h"
#include "probes/base/strings.h"
#include "probes/recorder/files.h"
#include "probes/recorder/log.h"
#include "probes/recorder/spawn.h"
#include "probes/spool/environment.h"
#include "probes/spool/job_config.h"
#include "probes/spool/phase.h"
#include "probes/spool/rank.h"

enum {
    EXIT_WAIT_MS = 10000,
    EXIT_POLL_MS = 100,
    JOIN_ATTEMPTS = 3,
    MAX_EXIT_HOOKS = 4,
};

static gb_job_config config;
static char *const *arguments = (char *const[]){NULL};
GB_EARLY static void (*real_exit)(int);
static void (*_Atomic exit_hooks[MAX_EXIT_HOOKS])(void);
GB_EARLY static struct timespec started_at;
GB_EARLY static bool is_late, has_job;

/* NULL in a program that is not Python. */
extern int Py_IsInitialized(void) __attribute__((weak, visibility("default")));

/* Mapped early and kept across fork, so that a process which later cannot open files, having
 * dropped its privileges or run out of descriptors, can still join the job. */
GB_EARLY static gb_job_page *job_page;

/* Made when first needed: by the owner as it starts, and by others under the stream's lock. */
static char *config_entry(void)
{
    static gb_job_config_entry entry;
    if (entry.text[0] == '\0')
        gb_job_config_format(&config, &entry);
    return entry.text;
}

/* Not putenv: a shell brings its own, which does not work before its main. */
static void put_in_environment(char *entry)
{
    size_t count = 0;
    for (; environ != NULL && environ[count] != NULL; count++)
        if (starts_with(environ[count], GB_JOB_CONFIG_VARIABLE "=")) {
            environ[count] = entry;
            return;
        }
    char **larger = calloc(count + 2, sizeof *larger);
    if (larger == NULL)
        return;
    if (count > 0)
        memcpy(larger, environ, count * sizeof *larger);
    larger[count] = entry;
    environ = larger;
}

/* Returns the end of the name. */
static char *name_spool(gb_spool_path path)
{
    return stpcpy(stpcpy(path, config.capture), GB_SPOOL_SUFFIX);
}

static gb_job_page *map_job_page(void)
{
    gb_spool_path path;
    stpcpy(name_spool(path), "/" GB_JOB_FILE);
    gb_job_page *job = gb_map_file(path, sizeof *job);
    if (job == NULL || (job->magic == GB_SPOOL_MAGIC && job->started_ns == config.started_ns))
        return job;
    munmap(job, sizeof *job);
    return NULL;
}

static bool collector_is_alive(void)
{
    gb_spool_path spool;
    name_spool(spool);
    int folder = open(spool, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool locked = flock(folder, LOCK_SH | LOCK_NB) != 0;
    close(folder);
    return locked;
}

static void end_job_once(gb_job_page *job, int status)
{
    if (job != NULL && job->phase == GB_JOB_RUNNING)
        gb_phase_end_job(job, W_EXITCODE(status & 0xff, 0));
}

/* With no wrapper, the job's first process reports its own end, and waits so that the capture is
 * whole when the shell's prompt is back. May run in a signal handler, or in a vfork child. */
static void report_exit(int status, void *unused)
{
    (void)unused;
    if (!has_job || getpid() != config.owner)
        return;
    gb_job_page *job = map_job_page();
    if (job == NULL && job_page == NULL)
        return;
    gb_log_finish();
    /* They are two pages if the spool was deleted, and its collector still watches the old one. */
    end_job_once(job_page, status);
    end_job_once(job, status);
    if (job == NULL)
        return;
    if (!collector_is_alive() && !job->closing)
        gb_spawn_collector(config_entry(), true);
    for (int waited = 0; waited < EXIT_WAIT_MS && collector_is_alive(); waited += EXIT_POLL_MS)
        if (gb_phase_await(job, GB_JOB_SETTLED, EXIT_POLL_MS))
            break;
}

void gb_job_at_immediate_exit(void (*finish)(void))
{
    for (int i = 0; i < MAX_EXIT_HOOKS; i++) {
        void (*there)(void) = NULL;
        if (atomic_compare_exchange_strong(&exit_hooks[i], &there, finish) || there == finish)
            return;
    }
}

/* Some shells exit only through _exit, and so do the workers that Python forks. */
GB_EXPORT void _exit(int status)
{
    for (int i = 0; i < MAX_EXIT_HOOKS && exit_hooks[i] != NULL; i++)
        exit_hooks[i]();
    report_exit(status, NULL);
    if (real_exit != NULL)
        real_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

GB_EXPORT void _Exit(int status)
{
    _exit(status);
}

/* Every process pays for this, mostly by the page that it touches, its own or the C library's. */
static void start_once(void)
{
    GB_KEEP_ERRNO;
    is_late = Py_IsInitialized != NULL && Py_IsInitialized();
    bool inherited = !is_late && gb_job_config_inherit(&config);
    has_job = inherited || (!is_late && gb_variable(GB_BLOCK_VARIABLE)[0] == '\0');
    if (inherited) {
        job_page = map_job_page();
    } else if (has_job) {
        gb_job_config_create(&config, NULL);
        put_in_environment(config_entry());
    }
    if (job_page != NULL)
        gb_rank_register(gb_own_rank(), job_page->ranks, GB_MAX_LISTED_RANKS);
    /* The vDSO's would cost a page fault. */
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &started_at);
    gb_spawn_prepare();
    real_exit = dlsym(RTLD_NEXT, "_exit");
    /* Registered this early, it runs after the program's own handlers and destructors. */
    if (syscall(SYS_getpid) == config.owner)
        on_exit(report_exit, NULL);
}

/* The constructor calls it, but another library's may record an event earlier. Makes no file. */
static void start_job(void)
{
    GB_EARLY static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
}

__attribute__((constructor)) static void construct(int argc, char **argv)
{
    (void)argc;
    arguments = argv;
    start_job();
}

bool gb_probe_is_late(void)
{
    start_job();
    return is_late;
}

bool gb_job_exists(void)
{
    start_job();
    return has_job;
}

char *const *gb_job_arguments(void)
{
    return arguments;
}

const gb_job_config *gb_job_settings(void)
{
    start_job();
    return &config;
}

void gb_job_stop(void)
{
    const gb_job_page *job = map_job_page();
    if (job != NULL && job->phase == GB_JOB_RUNNING && job->worker.pid != (uint64_t)getpid())
        kill(config.owner, SIGTERM);
    _exit(1);
}

void gb_job_spool(gb_spool_path path)
{
    start_job();
    name_spool(path);
}

gb_stream_page *gb_job_create_stream(const char *path)
{
    gb_stream_page *page = gb_map_new_file(path, sizeof *page, true);
    if (page == NULL)
        return NULL;
    page->started_at_ns = started_at.tv_sec * INT64_C(1000000000) + started_at.tv_nsec;
    page->pid = (uint32_t)getpid();
    page->parent_pid = (uint32_t)getppid();
    page->rank = gb_own_rank().word;
    if (getcwd(page->directory, sizeof page->directory) == NULL)
        page->directory[0] = '\0';
    size_t used = 0;
    for (char *const *word = arguments; *word != NULL && used < sizeof page->command; word++)
        used += (size_t)snprintf(page->command + used, sizeof page->command - used, "%s%s",
                                 word == arguments ? "" : " ", *word);
    page->magic = GB_SPOOL_MAGIC;
    return page;
}

/* The collector sets `closing` and then reads `joined`, so one of us sees the other. */
static bool try_join(gb_job_page *job)
{
    if (job == NULL)
        return false;
    job->joined++;
    if (!job->closing)
        return true;
    job->joined--;
    return false;
}

/* A collector would become the child of a process that adopts orphans, which may wait for it. */
static bool adopts_orphans(void)
{
    int is_reaper = 0;
    return getpid() == config.owner &&
           (getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_reaper) == 0 && is_reaper));
}

bool gb_job_join(void)
{
    for (int attempt = 0; attempt < JOIN_ATTEMPTS; attempt++) {
        if (try_join(job_page) || try_join(job_page = map_job_page()))
            return true;
        if (!gb_spawn_collector(config_entry(), !adopts_orphans()))
            break;
    }
    return false;
}
