/* This process's stream: one ordered log of records that all its threads append to. */
#ifndef GB_RECORDER_LOG_H
#define GB_RECORDER_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "probes/spool/format.h"

/* Longer text is cut, so that any record fits in a segment. */
enum {
    GB_MAX_TEXT = GB_SEGMENT_SIZE / 4
};

typedef struct gb_part {
    const void *data;
    size_t size;
    bool terminated; /* a NUL follows it in the record */
} gb_part;

static inline gb_part gb_text(const char *text)
{
    size_t length = text != NULL ? strlen(text) : 0;
    return (gb_part){length > 0 ? text : "", length < GB_MAX_TEXT ? length : GB_MAX_TEXT, true};
}

#define GB_BODY(body) ((gb_part){&(body), sizeof(body), false})

/* Appends one record made of the given gb_parts. */
#define GB_LOG(kind, ...)                               \
    gb_log_append(kind, (const gb_part[]){__VA_ARGS__}, \
                  sizeof((const gb_part[]){__VA_ARGS__}) / sizeof(gb_part))

/* A record that is being written. These are for gb_log_append. */
typedef struct gb_reservation {
    char *body; /* zeroed; NULL if there is no room */
    uint32_t size;
    uint16_t slot;
    bool is_in_block;
} gb_reservation;

gb_reservation gb_log_begin(size_t body_size);
void gb_log_commit(gb_reservation reserved, gb_record_kind kind);

/* Any thread may call it. It takes a lock and makes system calls only to begin a segment. Returns
 * false if the record was lost, and then the loss has been counted. Inline, so that a body is
 * copied without a call. */
__attribute__((always_inline)) static inline bool gb_log_append(gb_record_kind kind,
                                                                const gb_part *parts, size_t count)
{
    size_t size = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        size += parts[i].size + parts[i].terminated;
    gb_reservation reserved = gb_log_begin(size);
    if (reserved.body == NULL)
        return false;
    char *cursor = reserved.body;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        cursor = (char *)mempcpy(cursor, parts[i].data, parts[i].size) + parts[i].terminated;
    gb_log_commit(reserved, kind);
    return true;
}

/* Tells the collector not to wait for this process to die. Async-signal-safe. */
void gb_log_finish(void);

/* Sends records to a block's spool too, until the phase in its page changes. NULL closes the last
 * block's stream. The page must stay mapped. */
void gb_log_set_block(gb_job_page *page, const char *spool);
bool gb_log_is_in_block(void);

#endif
