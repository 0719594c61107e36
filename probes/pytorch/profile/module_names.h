/* The names of modules. Objects with the same place in models of the same name share one, so a job
 * that builds a model for each trial needs no more than one that builds a single model. */
#ifndef GB_PYTORCH_PROFILE_MODULE_NAMES_H
#define GB_PYTORCH_PROFILE_MODULE_NAMES_H

#include <stdint.h>

/* It is never freed. */
typedef struct module_name {
    uint64_t key;
    uint64_t position; /* in the order in which the walks met them */
    const struct module_name *parent;
    const char *model; /* the outermost module: "Net", or "Net #2" while another Net is alive */
    const char *path;  /* as named_modules() gives it */
    const char *class;
} module_name;

/* Needs the GIL. Returns NULL if there is no room for another name. */
const module_name *module_name_intern(const module_name *parent, const char *model,
                                      const char *path, const char *class);

/* Returns the key by which a record may name the module, or 0 for NULL. Any thread may call it. */
uint64_t module_name_define(const module_name *name);

#endif
