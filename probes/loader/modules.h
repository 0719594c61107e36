/* Lists and searches the modules of this process: its program and its libraries. */
#ifndef GB_LOADER_MODULES_H
#define GB_LOADER_MODULES_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef int gb_module_visitor(struct dl_phdr_info *module, size_t size, void *context);

typedef struct gb_module {
    uintptr_t bias;
    bool is_program;
    char build_id[129]; /* hexadecimal, or empty */
    char path[PATH_MAX];
} gb_module;

/* dl_iterate_phdr, except that fork waits for it: a child would inherit the loader's lock held. */
int gb_modules_visit(gb_module_visitor *visit, void *context);

/* Put these round whatever else may load a library or list them. A fork waits for it, up to about a
 * second, since its child would find the dynamic linker locked or half changed. */
void gb_linker_enter(void);
void gb_linker_leave(void);

bool gb_module_contains(const struct dl_phdr_info *module, const void *address);

/* Describes the module that holds `address`. Returns false if none does. */
bool gb_module_at(const void *address, gb_module *module);

/* Finds the definition of `name` that ours hides, even in a library loaded with RTLD_LOCAL, and
 * keeps that library loaded. Returns NULL if there is none. */
void *gb_find_symbol(const char *name);

/* Rises whenever a library is loaded. */
uint64_t gb_modules_count_loads(void);

/* Changes whenever a library has been unloaded, after which an address may mean something new. */
uint64_t gb_modules_generation(void);

#endif
