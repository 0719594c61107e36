/* Does for a probe that was loaded late what the dynamic linker does for a preloaded one: wherever
 * a library refers to a function that the probe exports, it puts ours in the slot. So a new hook
 * needs nothing here. One thread at a time may call these. */
#ifndef GB_LOADER_LATE_HOOKS_H
#define GB_LOADER_LATE_HOOKS_H

#include <stdbool.h>

#include "probes/loader/imports.h"

/* Finds the slots of the libraries that have been loaded since the last call, and keeps those that
 * have any loaded for good. Returns false if there are no new libraries. */
bool gb_late_hooks_find(void);

bool gb_late_hooks_has(const char *name);

/* Adds a word in which a library has stored the address of a function that the probe has a hook
 * for. The word must never be freed. */
void gb_late_hooks_add(const char *name, void **word);

/* Redirects every slot that has been found. */
void gb_late_hooks_install(void);

/* Puts back what the slots held. Returns false if there is one that was never redirected. */
bool gb_late_hooks_remove(void);

#endif
