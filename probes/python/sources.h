/* The Python files of the host and its adapters, which the build embeds. */
#ifndef GB_PYTHON_SOURCES_H
#define GB_PYTHON_SOURCES_H

/* `module` is a name such as "probes.python.boot". Returns NULL if there is no such file. */
const char *gb_hosted_source(const char *module);

#endif
