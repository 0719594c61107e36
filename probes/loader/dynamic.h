/* Reads the ELF headers and the dynamic section of a loaded module. */
#ifndef GB_LOADER_DYNAMIC_H
#define GB_LOADER_DYNAMIC_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* These return NULL or 0 for what the module lacks. */
const Elf64_Phdr *gb_program_header(const struct dl_phdr_info *module, Elf64_Word type);
uintptr_t gb_dynamic_value(const struct dl_phdr_info *module, Elf64_Sxword tag);
const void *gb_dynamic_table(const struct dl_phdr_info *module, Elf64_Sxword tag);

/* Whether the module itself defines the dynamic symbol `name`. Unlike dlsym, it needs no handle. */
bool gb_module_exports(const struct dl_phdr_info *module, const char *name);

/* The address of the function that the module defines as `name`, or NULL. */
void *gb_module_function(const struct dl_phdr_info *module, const char *name);

#endif
