/* The source lines that a capture keeps for a frame: its own, and that of the loop around it. */
#ifndef SRC_SOURCE_EXCERPT_H
#define SRC_SOURCE_EXCERPT_H

#include "report/base/table.h"
#include "src/source/loops.h"

enum {
    MAX_SOURCE_LINE = 400
};

typedef enum language {
    LANGUAGE_OTHER,
    LANGUAGE_C,
    LANGUAGE_PYTHON
} language;

typedef struct excerpt {
    char source[MAX_SOURCE_LINE]; /* empty if the text has no such line; long lines are cut */
    loop_location loop;
    char loop_source[MAX_SOURCE_LINE];
} excerpt;

/* `text` may be NULL. */
excerpt excerpt_of(const char *text, int line, language written_in);

/* The language of a compiled file, by its name. */
language language_of(const char *path);

/* Each file is read once, soon after the job first uses it, so later edits do not matter. */
typedef TABLE(char *) source_files;

/* Returns NULL if the file cannot be read, is too large to be source, or was changed after
 * `started_at_ns`, a CLOCK_REALTIME: its lines may then not be those that ran. */
const char *source_text(source_files *files, const char *path, int64_t started_at_ns);

void source_files_free(source_files *files);

#endif
