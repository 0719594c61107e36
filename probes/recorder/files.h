/* Maps the spool's files. No descriptor stays open. */
#ifndef GB_RECORDER_FILES_H
#define GB_RECORDER_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Creates `path` with `size` zero bytes really allocated, so that no store to the mapping can
 * raise SIGBUS. With `locked`, the mapping holds a flock. A forked child does not get the mapping.
 * Returns NULL on any failure. */
void *gb_map_new_file(const char *path, size_t size, bool locked);

/* Maps an existing file of this user's that has at least `size` bytes, or returns NULL. */
void *gb_map_file(const char *path, size_t size);

/* Moves the mapping `fresh` to the address of `old`, unless that is NULL, and returns where it is.
 * Unlike unmapping `old`, this is safe while another thread uses it. */
void *gb_replace_mapping(void *old, void *fresh, size_t size);

#endif
