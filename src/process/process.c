#include "src/process/process.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434 /* on every processor, since Linux 5.3 */
#endif

enum {
    FIELDS_FROM_STATE_TO_USER_TIME = 11, /* and the system's time follows it */
    FIELDS_FROM_STATE_TO_START = 19,
    FIELDS_FROM_STATE_TO_THREADS = 17,
    FIELDS_FROM_STATE_TO_STATUS = 49,
};

/* Linux's struct pidfd_info, which few systems' headers have yet. */
typedef struct process_facts {
    uint64_t mask;
    uint32_t others[13];
    int32_t wait_status;
} process_facts;

#define GET_FACTS _IOWR(0xff, 11, process_facts)
#define FACT_OF_EXIT (1 << 3)

char *process_file(int pid, const char *name, size_t *size)
{
    char path[128], block[4096], *text = NULL;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *copy = checked(open_memstream(&text, size)), *file = fopen(path, "re");
    if (file != NULL) {
        for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
            fwrite(block, 1, count, copy);
        fclose(file);
    }
    fclose(copy);
    return checked(text);
}

static uint64_t field_after(const char *field, int count)
{
    for (; count > 0 && field != NULL; count--)
        field = *field != '\0' ? strchr(field + 1, ' ') : NULL;
    return field != NULL ? strtoull(field, NULL, 10) : 0;
}

/* /proc/PID/stat is "PID (NAME) STATE ...", where the name may hold anything. */
static const char *state_in(const char *status)
{
    const char *name_end = strrchr(status, ')');
    return name_end != NULL && strlen(name_end) > 2 ? name_end + 2 : "X";
}

gb_process_identity process_identify(int pid)
{
    size_t size;
    char *status = process_file(pid, "stat", &size);
    const char *state = state_in(status);
    gb_process_identity identity = {0};
    if (strchr("ZX", *state) == NULL || field_after(state, FIELDS_FROM_STATE_TO_THREADS) > 1)
        identity =
            (gb_process_identity){(uint64_t)pid, field_after(state, FIELDS_FROM_STATE_TO_START)};
    free(status);
    return identity;
}

process_watch process_begin_watch(const gb_process_identity *identity)
{
    return (process_watch){*identity, (int)syscall(SYS_pidfd_open, (pid_t)identity->pid, 0)};
}

static int status_of_zombie(const gb_process_identity *identity)
{
    size_t size;
    char *status = process_file((int)identity->pid, "stat", &size);
    const char *state = state_in(status);
    bool is_it = strchr("ZX", *state) != NULL &&
                 field_after(state, FIELDS_FROM_STATE_TO_START) == identity->start_ticks;
    int wait_status = is_it ? (int)field_after(state, FIELDS_FROM_STATE_TO_STATUS) : 0;
    free(status);
    return wait_status;
}

int process_fatal_signal(const process_watch *watch)
{
    if (watch->identity.pid == 0)
        return 0;
    int wait_status = status_of_zombie(&watch->identity);
    process_facts facts = {.mask = FACT_OF_EXIT};
    if (ioctl(watch->descriptor, GET_FACTS, &facts) == 0 && (facts.mask & FACT_OF_EXIT) != 0)
        wait_status = facts.wait_status;
    return WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
}

int64_t process_resident_bytes(int pid)
{
    size_t size;
    char *pages = process_file(pid, "statm", &size);
    int64_t bytes = (int64_t)field_after(pages, 1) * getpagesize();
    free(pages);
    return bytes;
}

int64_t process_busy_ticks(int pid)
{
    size_t size;
    char *status = process_file(pid, "stat", &size);
    uint64_t ticks = field_after(state_in(status), FIELDS_FROM_STATE_TO_USER_TIME) +
                     field_after(state_in(status), FIELDS_FROM_STATE_TO_USER_TIME + 1);
    free(status);
    return (int64_t)ticks;
}

char **process_command(int pid, pool *memory)
{
    size_t size;
    char *words = pool_adopt(memory, process_file(pid, "cmdline", &size));
    ARRAY(char *) command = {0};
    for (char *word = words; word < words + size; word += strlen(word) + 1)
        push(command, word);
    push(command, NULL);
    return pool_adopt(memory, command.items);
}

path_name process_directory(int pid)
{
    char link[64];
    path_name directory;
    snprintf(link, sizeof link, "/proc/%d/cwd", pid);
    return realpath(link, directory.text) != NULL ? directory : (path_name){""};
}

bool process_is_alive(const gb_process_identity *identity)
{
    gb_process_identity now = process_identify((int)identity->pid);
    return now.pid != 0 && now.start_ticks == identity->start_ticks;
}

int64_t process_started_at_ns(int pid)
{
    const int64_t second = 1000000000;
    struct timespec now, since_boot;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    int64_t boot_ns = (now.tv_sec - since_boot.tv_sec) * second + now.tv_nsec - since_boot.tv_nsec;
    int64_t tick_ns = second / sysconf(_SC_CLK_TCK);
    return boot_ns + ((int64_t)process_identify(pid).start_ticks + 1) * tick_ns;
}
