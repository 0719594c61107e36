#include "probes/recorder/block.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "probes/base/guest.h"
#include "probes/loader/late_hooks.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/files.h"
#include "probes/recorder/job.h"
#include "probes/recorder/log.h"
#include "probes/recorder/recorder.h"
#include "probes/spool/environment.h"
#include "probes/spool/phase.h"

/* The linker's names for the ends of the section. */
extern const gb_block_listener *__start_gb_block_listeners[] __attribute__((visibility("hidden")));
extern const gb_block_listener *__stop_gb_block_listeners[] __attribute__((visibility("hidden")));

#define TELL_LISTENERS(event)                                             \
    for (const gb_block_listener **listener = __start_gb_block_listeners; \
         listener < __stop_gb_block_listeners; listener++)                \
        if ((*listener)->event != NULL)                                   \
    (*listener)->event()

/* Every block's page has the same address, so a thread that is late never finds it unmapped. */
static gb_job_page *page;
static bool is_open; /* this process, or one that it was forked from, has begun and not ended one */
static _Atomic uint64_t number;
static int exit_status;

uint64_t gb_block_number(void)
{
    return number;
}

uint64_t gb_hooks_generation(void)
{
    return gb_job_exists() ? 0 : number;
}

bool gb_is_recording(void)
{
    return gb_log_is_in_block() || gb_job_exists();
}

GB_EXPORT bool gb_block_is_running(void)
{
    return gb_log_is_in_block();
}

static bool is_ours(void)
{
    return is_open && page->owner.pid == (uint64_t)getpid();
}

static bool make_spool(const char *spool, const char *page_path)
{
    gb_job_page *made =
        mkdir(spool, S_IRWXU) == 0 ? gb_map_new_file(page_path, sizeof *made, false) : NULL;
    if (made == NULL)
        return false;
    made->started_ns = gb_now_ns();
    made->owner.pid = (uint64_t)getpid();
    made->is_block = true;
    made->magic = GB_SPOOL_MAGIC;
    munmap(made, sizeof *made);
    return true;
}

/* Sends this process's events to the block's spool. Returns NULL, or why it cannot. */
static const char *join(const char *capture, bool makes_spool)
{
    gb_spool_path spool;
    char page_path[sizeof spool + sizeof GB_JOB_FILE];
    snprintf(spool, sizeof spool, "%.*s" GB_SPOOL_SUFFIX, PATH_MAX, capture);
    snprintf(page_path, sizeof page_path, "%s/" GB_JOB_FILE, spool);
    if (makes_spool && !make_spool(spool, page_path))
        return "the spool cannot be made: see to free space in the temporary folder";
    gb_job_page *found = gb_map_file(page_path, sizeof *found);
    if (found == NULL)
        return "the process cannot open the spool";
    if (found->magic != GB_SPOOL_MAGIC || !found->is_block) {
        munmap(found, sizeof *found);
        return "the process has loaded another version of graphbloat";
    }
    page = gb_replace_mapping(page, found, sizeof *found);
    gb_log_set_block(page, spool);
    return NULL;
}

/* A program that was started in a block has the probe preloaded. */
__attribute__((constructor)) static void inherit_block(void)
{
    GB_KEEP_ERRNO;
    const char *capture = gb_variable(GB_BLOCK_VARIABLE);
    if (capture[0] != '\0' && !gb_probe_is_late())
        join(capture, false);
}

void gb_block_follow_loads(void)
{
    if (!is_open || !gb_probe_is_late() || !gb_late_hooks_find())
        return;
    TELL_LISTENERS(loaded);
    gb_late_hooks_install();
}

static void close_block(void)
{
    if (gb_probe_is_late() && !gb_late_hooks_remove())
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "a library that calls the runtime was loaded during the watch, and "
                               "not followed: load it beforehand, or use 'graphbloat run'");
    TELL_LISTENERS(end);
    gb_log_set_block(NULL, NULL);
    is_open = false;
}

static void note_exit(int status, void *unused)
{
    (void)unused;
    exit_status = status;
}

/* It has the lowest priority, so it runs after the adapters' destructors have recorded. */
__attribute__((destructor(101))) static void end_at_exit(void)
{
    if (is_ours())
        gb_phase_end_job(page, W_EXITCODE(exit_status & 0xff, 0));
}

GB_EXPORT const char *gb_block_begin(const char *capture, bool makes_spool)
{
    GB_KEEP_ERRNO;
    if (gb_block_is_running())
        return "the process is being watched already, and watches do not nest";
    if (is_open) /* it was forked in a block that has since ended */
        close_block();
    TELL_LISTENERS(prepare);
    const char *obstacle = join(capture, makes_spool);
    if (obstacle != NULL)
        return obstacle;
    gb_forget_defined_keys();
    is_open = true;
    if (number++ == 0)
        on_exit(note_exit, NULL);
    TELL_LISTENERS(begin);
    gb_block_follow_loads();
    gb_late_hooks_install();
    return NULL;
}

GB_EXPORT bool gb_block_end(int status)
{
    GB_KEEP_ERRNO;
    if (!is_ours())
        return false;
    close_block();
    bool has_events = page->joined > 0;
    gb_phase_end_job(page, W_EXITCODE(status, 0));
    return has_events;
}
