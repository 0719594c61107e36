/* Stores frames and sites. Those that resolve to the same lines are stored once, whatever their
 * addresses and processes, so that an unrolled loop is still one site. */
#ifndef SRC_COLLECT_STACKS_H
#define SRC_COLLECT_STACKS_H

#include "probes/spool/format.h"
#include "src/collect/keys.h"
#include "src/collect/symbols.h"
#include "src/source/excerpt.h"

typedef struct stack_writer {
    store *capture;
    key_book *keys;
    const char *job_directory;
    symbolizer symbols;
    source_files sources;
} stack_writer;

/* A relative `file` is sought in `directory`, and then in the job's. */
void store_python_frame(stack_writer *writer, int64_t process, const gb_python_frame_record *frame,
                        const char *file, const char *function, const char *directory);

void store_native_frame(stack_writer *writer, int64_t process, const gb_native_frame_record *frame,
                        const char *module, const char *build_id);

void store_site(stack_writer *writer, int64_t process, const gb_site_record *site,
                const uint64_t *frame_keys);

void stack_writer_free(stack_writer *writer);

#endif
