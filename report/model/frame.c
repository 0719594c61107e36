#include "report/model/frame.h"

#include <ctype.h>
#include <string.h>

#include "report/base/map.h"
#include "report/base/strings.h"
#include "report/base/unicode.h"

const frame unknown_frame = {.offset = UNKNOWN};

const char *frame_path(const frame *location)
{
    if (location->file != NULL)
        return location->short_file != NULL ? location->short_file : location->file;
    return location->module != NULL ? location->module : "?";
}

frame frame_as_compiled(const frame *location)
{
    frame compiled = *location;
    if (starts_with(location->file, "<cell ") && location->module != NULL) {
        compiled.file = location->module;
        compiled.short_file = NULL;
    }
    return compiled;
}

uint64_t frame_line_key(const frame *location)
{
    if (location->line > 0)
        return key_text((uint64_t)location->line, location->file);
    return key_text(key_text((uint64_t)location->offset, location->module), location->function);
}

/* Hashes text as it would read back from a baseline, which holds only valid UTF-8. */
static uint64_t key_valid_text(uint64_t key, const char *text)
{
    char *valid = valid_utf8(text != NULL ? text : "");
    key = key_text(key, valid);
    free(valid);
    return key;
}

uint64_t frame_function_key(const frame *location)
{
    frame compiled = frame_as_compiled(location);
    return key_valid_text(key_valid_text(0, basename(frame_path(&compiled))), location->function);
}

uint64_t frame_identity(const frame *location)
{
    const char *source = location->source != NULL ? location->source : "";
    frame compiled = frame_as_compiled(location);
    bool is_python = ends_with(frame_path(&compiled), ".py");
    char *code = allocate(strlen(source) + 1), *end = code, quote = '\0';
    for (; *source != '\0'; source++) {
        bool is_comment = *source == '#' ||
                          (!is_python && (starts_with(source, "//") || starts_with(source, "/*")));
        if (quote == '\0' && is_comment)
            break;
        if (*source == quote || (quote == '\0' && strchr("'\"", *source) != NULL))
            quote = (char)(quote ^ *source);
        if (!isspace((unsigned char)*source))
            *end++ = *source;
    }
    uint64_t key = key_valid_text(frame_function_key(location), code);
    free(code);
    return key;
}

int frame_order(const frame *left, const frame *right)
{
    int order = strcmp(frame_path(left), frame_path(right));
    if (order == 0)
        order = ORDER(left->line, right->line);
    return order != 0 ? order : ORDER(left->offset, right->offset);
}
