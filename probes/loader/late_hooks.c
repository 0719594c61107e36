#include "probes/loader/late_hooks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "probes/base/index.h"
#include "probes/loader/dynamic.h"
#include "probes/loader/modules.h"
#include "probes/spool/hash.h"

typedef struct hooked_slot {
    gb_import import;
    void *hook;
    void *original; /* NULL unless the slot is redirected */
    struct hooked_slot *next;
} hooked_slot;

static hooked_slot *slots;
static bool has_missed_slot;
static word_index searched;     /* libraries, by their address and name */
static uint64_t reported_loads; /* as at the last gb_late_hooks_find */
static struct dl_phdr_info probe;

/* One library that is being searched. */
typedef struct search {
    struct dl_phdr_info library;
    char path[PATH_MAX];
    hooked_slot *found;
} search;

static bool push_slot(hooked_slot **list, const gb_import *import, void *hook)
{
    hooked_slot *slot = malloc(sizeof *slot);
    if (slot == NULL)
        return false;
    *slot = (hooked_slot){*import, hook, NULL, *list};
    *list = slot;
    return true;
}

static bool note_if_hooked(const gb_import *import, void *context)
{
    search *in = context;
    void *hook = gb_module_function(&probe, import->name);
    if (hook != NULL)
        has_missed_slot |= !push_slot(&in->found, import, hook);
    return false;
}

static int note_if_probe(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    probe = *library;
    return gb_module_contains(library, &probe);
}

/* Stops at the first new library that has slots. */
static int search_if_new(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    search *in = context;
    uintptr_t key = gb_hash_text(library->dlpi_addr, library->dlpi_name) | 1;
    if (index_get(&searched, key) != NULL || library->dlpi_addr == probe.dlpi_addr)
        return 0;
    if (!index_put(&searched, key, &searched)) {
        has_missed_slot = true;
        return 0;
    }
    in->library = *library;
    strncpy(in->path, library->dlpi_name, sizeof in->path - 1);
    gb_imports_visit(library, note_if_hooked, in);
    return in->found != NULL;
}

/* Opening the library waits until another thread has finished loading it, and keeps it loaded. Most
 * libraries would have to be kept for the hooks on libc, which matter only where Python calls them.
 */
static void keep_slots(search *in)
{
    void *handle = dlopen(in->path[0] != '\0' ? in->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    bool is_python = handle != NULL && gb_module_exports(&in->library, "Py_IsInitialized");
    bool is_needed = false;
    for (hooked_slot *slot; (slot = in->found) != NULL;) {
        in->found = slot->next;
        if (handle != NULL && (is_python || dlsym(RTLD_NEXT, slot->import.name) == NULL)) {
            slot->next = slots;
            slots = slot;
            is_needed = true;
        } else {
            free(slot);
        }
    }
    if (handle != NULL && !is_needed)
        dlclose(handle);
    dlerror();
}

static void search_new_libraries(void)
{
    static search in;
    if (probe.dlpi_phdr == NULL)
        gb_modules_visit(note_if_probe, NULL);
    while (gb_modules_visit(search_if_new, &in) != 0)
        keep_slots(&in);
}

bool gb_late_hooks_find(void)
{
    uint64_t loads = gb_modules_count_loads();
    if (loads == reported_loads)
        return false;
    reported_loads = loads;
    search_new_libraries();
    return true;
}

bool gb_late_hooks_has(const char *name)
{
    return gb_module_function(&probe, name) != NULL;
}

void gb_late_hooks_add(const char *name, void **word)
{
    gb_import stored = {"", word, false};
    has_missed_slot |= !push_slot(&slots, &stored, gb_module_function(&probe, name));
}

/* An empty slot is a weak reference to a function that is not there. */
void gb_late_hooks_install(void)
{
    for (hooked_slot *slot = slots; slot != NULL; slot = slot->next) {
        void *held = *slot->import.slot;
        if (held != NULL && held != slot->hook && gb_import_redirect(&slot->import, slot->hook))
            slot->original = held;
    }
}

bool gb_late_hooks_remove(void)
{
    if (gb_modules_count_loads() != reported_loads)
        search_new_libraries();
    bool is_whole = !has_missed_slot;
    for (hooked_slot *slot = slots; slot != NULL; slot = slot->next) {
        void *held = *slot->import.slot;
        is_whole &= slot->original != NULL || held == NULL || held == slot->hook;
        /* Another profiler may have put its own function in the slot since. */
        if (slot->original != NULL && held == slot->hook)
            gb_import_redirect(&slot->import, slot->original);
        slot->original = NULL;
    }
    return is_whole;
}
