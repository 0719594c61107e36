/* Stores frames and sites. Those that resolve to the same lines are stored once, whatever their
 * addresses and processes, so that an unrolled loop is still one site. So is a recursion, at any
 * depth. */
#ifndef SRC_COLLECT_INGEST_STACKS_H
#define SRC_COLLECT_INGEST_STACKS_H

#include "probes/spool/format.h"
#include "report/base/table.h"
#include "src/collect/ingest/keys.h"
#include "src/collect/symbols/symbols.h"
#include "src/source/excerpt.h"

/* The process that a record came from. */
typedef struct recorded_process {
    int64_t process;
    int64_t started_at_ns;
    char directory[sizeof((gb_stream_page *)NULL)->directory + 1];
    int64_t runs;
    int64_t births;
    int64_t last_event_ns;
} recorded_process;

typedef struct stack_writer {
    store *capture;
    key_table *keys;
    const char *job_directory;
    symbolizer symbols;
    TABLE(indexed_source) files; /* read soon after their first use, so later edits do not matter */
    uint64_t stored_key;
    indexed_source stored; /* the last source that came from the capture, and not from a file */
} stack_writer;

/* A relative `file` is sought in the process's directory, and then in the job's. `code_file` is
 * NULL unless `file` names a notebook's cell. */
void store_python_frame(stack_writer *writer, const recorded_process *from,
                        const gb_python_frame_record *frame, const char *file, const char *function,
                        const char *code_file);

void store_native_frame(stack_writer *writer, const recorded_process *from,
                        const gb_native_frame_record *frame, const char *module,
                        const char *build_id);

void store_site(stack_writer *writer, int64_t process, const gb_site_record *site,
                const uint64_t *frame_keys);

void stack_writer_free(stack_writer *writer);

#endif
