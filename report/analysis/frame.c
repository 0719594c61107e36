#include "report/analysis/frame.h"

#include <ctype.h>
#include <string.h>

#include "report/base/map.h"

const frame unknown_frame = {.offset = UNKNOWN};

const char *frame_path(const frame *place)
{
    if (place->file != NULL)
        return place->short_file != NULL ? place->short_file : place->file;
    return place->module != NULL ? place->module : "?";
}

uint64_t frame_line_key(const frame *place)
{
    if (place->line > 0)
        return key_text((uint64_t)place->line, place->file);
    return key_text(key_text((uint64_t)place->offset, place->module), place->function);
}

uint64_t frame_identity(const frame *place)
{
    uint64_t key = key_text(key_text(0, basename(frame_path(place))), place->function);
    for (const char *letter = place->source; letter != NULL && *letter != '\0'; letter++)
        if (!isspace((unsigned char)*letter))
            key = key_pair(key, (unsigned char)*letter);
    return key;
}

int frame_order(const frame *left, const frame *right)
{
    int order = strcmp(frame_path(left), frame_path(right));
    if (order == 0)
        order = ORDER(left->line, right->line);
    return order != 0 ? order : ORDER(left->offset, right->offset);
}
