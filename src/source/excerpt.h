/* The source lines that a capture keeps for a frame: its own, and that of the loop around it. */
#ifndef SRC_SOURCE_EXCERPT_H
#define SRC_SOURCE_EXCERPT_H

#include "report/base/memory.h"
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

/* A text with its lines and loops found, so that an excerpt takes constant time. Zero-initialised,
 * it has no lines. */
typedef struct indexed_source {
    char *text;
    ARRAY(const char *) lines;
    loop_location *loops; /* one for each line */
} indexed_source;

/* Takes `text` over, which may be NULL. */
indexed_source index_source(char *text, language written_in);
void indexed_source_free(indexed_source *source);

excerpt excerpt_of(const indexed_source *source, int line);

/* The language of a compiled file, by its name. */
language language_of(const char *path);

#endif
