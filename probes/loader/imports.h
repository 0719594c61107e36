/* Reads and redirects the calls that a loaded module makes through its global offset table. This
 * reaches what LD_PRELOAD cannot: names that we know only in part, and calls of one library. */
#ifndef GB_LOADER_IMPORTS_H
#define GB_LOADER_IMPORTS_H

#include <link.h>
#include <stdbool.h>

typedef struct gb_import {
    const char *name; /* valid while the module is loaded */
    void **slot;
    bool is_read_only;
} gb_import;

/* Calls `visit` for each slot that the dynamic linker fills with a symbol's address, a vtable's
 * too, until it returns true. Returns whether it did. */
typedef bool gb_import_visitor(const gb_import *import, void *context);
bool gb_imports_visit(const struct dl_phdr_info *module, gb_import_visitor *visit, void *context);

/* Finds the module's first import whose name starts with `prefix`. */
bool gb_import_find(const struct dl_phdr_info *module, const char *prefix, gb_import *import);
bool gb_import_find_exactly(const struct dl_phdr_info *module, const char *name, gb_import *import);

/* Describes a slot in any module's data, such as a vtable's. Returns false if none holds it. */
bool gb_import_at(void **slot, gb_import *import);

/* Returns false, and changes nothing, if the slot cannot be made writable. */
bool gb_import_redirect(const gb_import *import, void *replacement);

#endif
