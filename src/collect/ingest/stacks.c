#include "src/collect/ingest/stacks.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "report/base/strings.h"
#include "src/collect/ingest/kernel_stubs.h"
#include "src/collect/symbols/origin.h"
#include "src/source/file.h"
#include "src/source/repository.h"

typedef struct resolved_frame {
    const char *origin;
    symbol location;
    const char *module; /* NULL for Python, except in a notebook's cell */
    uint64_t source;    /* the key of its text in the capture, or 0 if that is in a file */
} resolved_frame;

static indexed_source read_stored_source(stack_writer *writer, uint64_t key)
{
    char *text = NULL;
    for (rows row = store_query(writer->capture, "find_source", INTEGER(key)); rows_next(&row);)
        if (text == NULL && row_has(&row, "text"))
            text = checked(strdup(row_text(&row, "text")));
    return index_source(text, LANGUAGE_PYTHON);
}

/* A job may make sources without end, so only the last is kept. */
static const indexed_source *stored_source(stack_writer *writer, uint64_t key)
{
    if (key != writer->stored_key) {
        indexed_source_free(&writer->stored);
        writer->stored = read_stored_source(writer, key);
        writer->stored_key = key;
    }
    return &writer->stored;
}

static excerpt excerpt_for(stack_writer *writer, const recorded_process *from,
                           const resolved_frame *frame)
{
    const char *file = frame->location.file;
    if (file == NULL || equals(frame->origin, "runtime") || (frame->source == 0 && file[0] != '/'))
        return (excerpt){0};
    language written_in = frame->module == NULL ? LANGUAGE_PYTHON : language_of(file);
    const indexed_source *source =
        frame->source != 0 ? stored_source(writer, frame->source)
                           : table_get(writer->files, key_text(0, file),
                                       read_source_file(file, written_in, from->started_at_ns));
    return excerpt_of(source, frame->location.line);
}

static int64_t frame_row(stack_writer *writer, const recorded_process *from,
                         const resolved_frame *frame)
{
    const symbol *location = &frame->location;
    bool has_offset = frame->module != NULL && location->line == 0;
    uint64_t key =
        key_text(key_text(has_offset ? location->offset : (uint64_t)location->line, location->file),
                 location->function);
    key = key_pair(key_text(key_text(key, frame->module), frame->origin), frame->source);
    int64_t row = keys_find(writer->keys, ANY_PROCESS, key);
    if (row != 0)
        return row;
    excerpt lines = excerpt_for(writer, from, frame);
    const char *loop_kind = lines.loop.is_comprehension ? "comprehension" : "statement";
    row = store_do(writer->capture, "add_frame", TEXT(frame->origin), TEXT(location->file),
                   TEXT(short_name(location->file, writer->job_directory)), nonzero(location->line),
                   TEXT(location->function), text_or_nothing(frame->module),
                   has_offset ? INTEGER(location->offset) : NOTHING, text_or_nothing(lines.source),
                   lines.loop.line > 0 ? TEXT(loop_kind) : NOTHING, nonzero(lines.loop.line),
                   text_or_nothing(lines.loop_source));
    return keys_add(writer->keys, ANY_PROCESS, key, row);
}

/* One frame of the spool is a row for each function that is inlined at it, and one more. */
static uint64_t nth_of(uint64_t frame_key, size_t index)
{
    return key_pair(frame_key, index);
}

/* Returns `file`, or `path` where that names it better. */
static const char *locate(const char *file, const char *const directories[2], char path[PATH_MAX])
{
    if (file[0] == '<' || (file[0] == '/' && !contains(file, "./")))
        return file;
    for (int i = 0; i < 2; i++) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s", file[0] == '/' ? "" : directories[i], file);
        if (realpath(candidate, path) != NULL)
            return path;
    }
    return file;
}

void store_python_frame(stack_writer *writer, const recorded_process *from,
                        const gb_python_frame_record *frame, const char *file, const char *function,
                        const char *code_file)
{
    char path[PATH_MAX];
    file = locate(file, (const char *[]){from->directory, writer->job_directory}, path);
    resolved_frame resolved = {python_origin(file),
                               {function, file, (int)(frame->line & INT_MAX), 0},
                               code_file,
                               frame->source};
    /* Code made by exec, such as a dataclass's methods, has no line that anyone could change. */
    if (frame->source == 0 && equals(file, "<string>"))
        resolved.origin = "package";
    keys_add(writer->keys, from->process, nth_of(frame->key, 0),
             frame_row(writer, from, &resolved));
}

void store_native_frame(stack_writer *writer, const recorded_process *from,
                        const gb_native_frame_record *frame, const char *module,
                        const char *build_id)
{
    symbols found = symbolize(&writer->symbols, module, build_id, frame->address);
    each (location, found) {
        bool is_runtime =
            frame->in_runtime || is_kernel_stub(writer->keys, from->process, location->function);
        const char *origin =
            is_runtime ? "runtime" : native_origin(module, location->file, location->function);
        keys_add(writer->keys, from->process, nth_of(frame->key, (size_t)(location - found.items)),
                 frame_row(writer, from, &(resolved_frame){origin, *location, module, 0}));
    }
    free(found.items);
}

void store_site(stack_writer *writer, int64_t process, const gb_site_record *site,
                const uint64_t *frame_keys)
{
    ARRAY(int64_t) frames = {0};
    uint64_t content = GB_RECORD_SITE;
    map seen = {0};
    for (size_t i = 0; i < site->depth; i++) {
        int64_t row;
        for (size_t n = 0; (row = keys_find(writer->keys, process, nth_of(frame_keys[i], n))) != 0;
             n++)
            push(frames, row);
    }
    each (row, frames) {
        if (map_get(&seen, (uint64_t)*row) == 0)
            content = key_pair(content, (uint64_t)*row);
        map_put(&seen, (uint64_t)*row, true);
    }
    map_free(&seen);
    int64_t id = keys_find(writer->keys, ANY_PROCESS, content);
    if (id == 0 && frames.count > 0) {
        id = keys_add(writer->keys, ANY_PROCESS, content, store_do(writer->capture, "next_site"));
        each (row, frames)
            store_do(writer->capture, "add_to_stack", INTEGER(id), INTEGER(row - frames.items),
                     INTEGER(*row));
    }
    keys_add(writer->keys, process, site->key, id);
    free(frames.items);
}

void stack_writer_free(stack_writer *writer)
{
    symbolizer_free(&writer->symbols);
    each (file, writer->files)
        indexed_source_free(file);
    table_free(writer->files);
    indexed_source_free(&writer->stored);
}
