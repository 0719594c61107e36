/* A stack frame: a location in the watched program, with its line of source. */
#ifndef REPORT_MODEL_FRAME_H
#define REPORT_MODEL_FRAME_H

#include <stdint.h>

#include "report/base/memory.h"

/* The value of a number that is not known. An unknown line is 0 instead, and an unknown string is
 * NULL. */
#define UNKNOWN INT64_C(-1)

typedef enum frame_origin {
    ORIGIN_USER,
    ORIGIN_PACKAGE,
    ORIGIN_RUNTIME
} frame_origin;

typedef struct frame {
    frame_origin origin;
    const char *file;
    const char *short_file; /* within its repository */
    int64_t line;
    const char *function;
    const char *source; /* the line's text */
    const char *module; /* these two locate a native frame that has no line */
    int64_t offset;
} frame;

typedef ARRAY(frame) frames;

/* Stands for a site whose stack is not known. */
extern const frame unknown_frame;

/* Returns the frame's short file name, else its file, else its module, else "?". */
const char *frame_path(const frame *location);

/* Returns the frame with a notebook cell's name replaced by the file of its code, which the cell
 * then has as its module. That is a hash of the cell's text, so it stays when the cell is run
 * again. Ids, baselines and ignore files use it. */
frame frame_as_compiled(const frame *location);

/* Returns a key that is equal for frames at the same line, or at the same address if they have no
 * line. */
uint64_t frame_line_key(const frame *location);

/* These return keys for the frame's function, and for the text of its line in that function. They
 * stay the same when the checkout moves, or when the line is moved, indented or given a comment. */
uint64_t frame_function_key(const frame *location);
uint64_t frame_identity(const frame *location);

/* For sorting: by file, then line. */
int frame_order(const frame *left, const frame *right);

#endif
