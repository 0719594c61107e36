/* A place in the user's program. */
#ifndef REPORT_MODEL_FRAME_H
#define REPORT_MODEL_FRAME_H

#include <stdint.h>

#include "report/base/memory.h"

/* Numbers that are not known have this value, except lines, which are 0. Strings are NULL. */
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

/* The short file, else the file, else the module, else "?". */
const char *frame_path(const frame *location);

/* Equal for frames at the same line, or at the same address where there is no line. */
uint64_t frame_line_key(const frame *location);

/* These stay the same when the checkout moves, or the line is moved, indented or commented on. */
uint64_t frame_function_key(const frame *location);
uint64_t frame_identity(const frame *location);

/* For sorting: by file, then line. */
int frame_order(const frame *left, const frame *right);

#endif
