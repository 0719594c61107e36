#include "probes/loader/modules.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/base/private_stack.h"
#include "probes/loader/dynamic.h"

enum {
    POLL_US = 200,
    MOST_POLLS = 5000
};

GB_EARLY static _Atomic int linker_users, forks; /* both under way */
GB_EARLY static pthread_mutex_t visiting = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t generation;

static void lock_visits(void)
{
    pthread_mutex_lock(&visiting);
}

static void unlock_visits(void)
{
    pthread_mutex_unlock(&visiting);
}

/* Returns false once the time is up: whoever is awaited may need a lock that the waiter holds. */
static bool wait_a_moment(int *polls)
{
    GB_KEEP_ERRNO;
    GB_NO_CANCELLATION;
    usleep(POLL_US);
    return ++*polls < MOST_POLLS;
}

/* We count ourselves in and then look for a fork, and it does the reverse, so one sees the other.
 */
void gb_linker_enter(void)
{
    int polls = 0;
    linker_users++;
    for (bool has_time = true; forks > 0 && has_time; linker_users++) {
        linker_users--;
        has_time = wait_a_moment(&polls);
    }
}

void gb_linker_leave(void)
{
    linker_users--;
}

static void before_fork(void)
{
    forks++;
    for (int polls = 0; linker_users > 0 && wait_a_moment(&polls);)
        continue;
    lock_visits();
}

static void after_fork_in_parent(void)
{
    unlock_visits();
    forks--;
}

static void after_fork_in_child(void)
{
    unlock_visits();
    forks = linker_users = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

int gb_modules_visit(gb_module_visitor *visit, void *context)
{
    GB_NO_SIGNALS;
    lock_visits();
    int result = dl_iterate_phdr(visit, context);
    unlock_visits();
    return result;
}

bool gb_module_contains(const struct dl_phdr_info *module, const void *address)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &module->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)address - module->dlpi_addr - header->p_vaddr;
        if (header->p_type == PT_LOAD && offset < header->p_memsz)
            return true;
    }
    return false;
}

static void read_build_id(const char *notes, size_t size, gb_module *module)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value = at + sizeof *note + ((note->n_namesz + 3) & ~3U);
        at = value + ((note->n_descsz + 3) & ~3U);
        if (note->n_type != NT_GNU_BUILD_ID || at > size ||
            2 * (size_t)note->n_descsz >= sizeof module->build_id)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++)
            sprintf(module->build_id + 2 * i, "%02x", (unsigned char)notes[value + i]);
    }
}

typedef struct address_search {
    const void *address;
    gb_module *module;
} address_search;

static int describe_if_holder(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    address_search *search = context;
    gb_module *module = search->module;
    if (!gb_module_contains(info, search->address))
        return 0;
    module->bias = info->dlpi_addr;
    module->is_program = info->dlpi_name[0] == '\0';
    module->build_id[0] = '\0';
    for (const ElfW(Phdr) *h = info->dlpi_phdr; h < info->dlpi_phdr + info->dlpi_phnum; h++)
        if (h->p_type == PT_NOTE)
            read_build_id((const char *)(info->dlpi_addr + h->p_vaddr), h->p_memsz, module);
    if (realpath(module->is_program ? "/proc/self/exe" : info->dlpi_name, module->path) == NULL)
        snprintf(module->path, sizeof module->path, "%s", info->dlpi_name);
    return 1;
}

bool gb_module_at(const void *address, gb_module *module)
{
    return gb_modules_visit(describe_if_holder, &(address_search){address, module}) != 0;
}

typedef struct symbol_search {
    const char *name;
    void *symbol;
    void *library; /* that defines it */
} symbol_search;

typedef struct exporter_search {
    const char *name;
    size_t skip;
    char path[PATH_MAX];
} exporter_search;

static int copy_path_if_exporter(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    exporter_search *search = context;
    if (info->dlpi_name[0] == '\0' || gb_module_contains(info, &generation) ||
        !gb_module_exports(info, search->name) || search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

/* Opens only a library that has the symbol: a profiler such as memray goes over every library at
 * each dlopen. dlopen must not be called during a visit, so a visit fetches one path. */
static void search_libraries(void *context)
{
    symbol_search *search = context;
    exporter_search exporter = {.name = search->name};
    for (size_t failures = 0; search->symbol == NULL; failures++) {
        exporter.skip = failures;
        if (gb_modules_visit(copy_path_if_exporter, &exporter) == 0)
            return;
        search->library = dlopen(exporter.path, RTLD_LAZY | RTLD_NOLOAD);
        if (search->library != NULL &&
            (search->symbol = dlsym(search->library, search->name)) == NULL)
            dlclose(search->library);
    }
}

void *gb_find_symbol(const char *name)
{
    static void *_Atomic last_library;
    GB_KEEP_ERRNO;
    symbol_search search = {name, dlsym(RTLD_NEXT, name), last_library};
    if (search.symbol == NULL && search.library != NULL)
        search.symbol = dlsym(search.library, name);
    if (search.symbol == NULL)
        gb_call_on_private_stack(search_libraries, &search);
    if (search.symbol != NULL)
        last_library = search.library;
    dlerror();
    return search.symbol;
}

static int read_load_count(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = library->dlpi_adds;
    return 1;
}

uint64_t gb_modules_count_loads(void)
{
    uint64_t count = 0;
    gb_modules_visit(read_load_count, &count);
    return count;
}

static int read_unload_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = info->dlpi_subs;
    return 1;
}

GB_EXPORT int dlclose(void *library)
{
    static int (*_Atomic real_dlclose)(void *);
    if (real_dlclose == NULL)
        real_dlclose = dlsym(RTLD_NEXT, "dlclose");
    int result = real_dlclose(library);
    uint64_t unloads = 0;
    gb_modules_visit(read_unload_count, &unloads);
    generation = unloads;
    return result;
}

uint64_t gb_modules_generation(void)
{
    return atomic_load_explicit(&generation, memory_order_relaxed);
}
