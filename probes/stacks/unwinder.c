/* Loads libunwind privately. As it comes, it would disturb the job in three ways:
 *  - Linked, its _Unwind_* would replace libgcc's and break C++ exceptions. So it is dlopened.
 *  - It tests addresses by writing them to a pipe that it keeps open, and that becomes one of the
 *    job's files once the job closes descriptors. So it gets no pipe, and we answer its question.
 *  - Its cache goes stale when a library is unloaded, and its locks may be held across fork. So it
 *    is not used after either. */
#include "probes/stacks/unwinder.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/base/readable.h"
#include "probes/loader/imports.h"
#include "probes/loader/modules.h"

#define LIBUNWIND "libunwind.so.8" /* libunwind.so.1 is LLVM's, and another thing */

typedef int backtrace_function(void **addresses, int capacity);

static backtrace_function *_Atomic fast_backtrace;
static _Atomic uint64_t generation_at_load;
static _Atomic bool has_tried;

/* It must seem to succeed: from 1.7 on, libunwind takes every address for bad if it has no pipe. */
static int make_no_pipe(int descriptors[2], int flags)
{
    (void)flags;
    descriptors[0] = descriptors[1] = -1;
    return 0;
}

/* From 1.7 on, libunwind also maps its memory through here, which takes all six arguments. */
static long answer_pipe_write(long number, long first, long second, long third, long fourth,
                              long fifth, long sixth)
{
    if (number != SYS_write || (int)first != -1)
        return syscall(number, first, second, third, fourth, fifth, sixth);
    return gb_is_readable((uintptr_t)second & -8UL) ? third : -1;
}

static bool redirect(const struct dl_phdr_info *module, const char *name, void *replacement)
{
    gb_import import;
    return gb_import_find(module, name, &import) && gb_import_redirect(&import, replacement);
}

static int redirect_if_holder(struct dl_phdr_info *module, size_t size, void *function)
{
    (void)size;
    return gb_module_contains(module, function) && redirect(module, "syscall", answer_pipe_write) &&
           redirect(module, "pipe2", make_no_pipe) &&
           redirect(module, "dl_iterate_phdr", gb_modules_visit);
}

static void load_libunwind(void)
{
    /* If the job uses libunwind itself, that copy is not ours to change. */
    bool is_taken = dlopen(LIBUNWIND, RTLD_LAZY | RTLD_NOLOAD) != NULL;
    /* It takes a lock as a thread ends, after ThreadSanitizer has freed what it needs for that. */
    bool is_unsafe = dlsym(RTLD_DEFAULT, "__tsan_init") != NULL;
    void *library = is_taken || is_unsafe ? NULL : dlopen(LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    backtrace_function *function = library != NULL ? dlsym(library, "unw_backtrace") : NULL;
    dlerror();
    if (function == NULL || gb_modules_visit(redirect_if_holder, function) == 0)
        return;
    generation_at_load = gb_modules_generation();
    fast_backtrace = function;
}

static void stop_using_libunwind(void)
{
    fast_backtrace = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, stop_using_libunwind);
}

/* glibc's loads libgcc at its first call, and before 2.35 lists the libraries at each. */
static int slow_backtrace(void **addresses, int capacity)
{
    gb_linker_enter();
    int count = backtrace(addresses, capacity);
    gb_linker_leave();
    return count;
}

size_t gb_unwind(void **addresses, size_t capacity)
{
    /* No thread waits for the one that loads: it might hold the loader's lock. */
    if (!has_tried && !atomic_exchange(&has_tried, true)) {
        gb_linker_enter();
        load_libunwind();
        gb_linker_leave();
    }
    backtrace_function *unwind = fast_backtrace;
    if (unwind == NULL || gb_modules_generation() != generation_at_load)
        unwind = slow_backtrace;
    errno = 0; /* libunwind retries for as long as errno is EINTR, even after success */
    int count = unwind(addresses, (int)capacity);
    return count > 0 ? (size_t)count : 0;
}
