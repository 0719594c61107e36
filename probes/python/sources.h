/* The shim's Python files, which the build embeds. */
#ifndef GB_SHIM_SOURCES_H
#define GB_SHIM_SOURCES_H

/* `module` is a name such as "probes.python.boot". Returns NULL if there is no such file. */
const char *gb_shim_source(const char *module);

#endif
