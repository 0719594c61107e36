/* Reads one process's stream of events, while it is being written or after its writer has died.
 * Everything is checked as it is read, since a wild store in the job can reach the mapped
 * segments. */
#ifndef SRC_COLLECT_SPOOL_STREAM_H
#define SRC_COLLECT_SPOOL_STREAM_H

#include "src/collect/spool/spool.h"

typedef struct stream {
    const spool *home;
    char name[64];
    const gb_stream_page *page;
    uint32_t segment; /* these two are the position of the next record */
    size_t offset;
    bool has_gaps; /* a segment was missing or damaged, and the rest of it was skipped */

    const char *mapping; /* of `segment`, or NULL */
    uint32_t unlinked;   /* the segments before this one are gone */
} stream;

typedef struct record {
    gb_record_kind kind;
    const void *body; /* valid until the next call of stream_next */
    size_t size;
} record;

/* Returns false if the stream's page is not ready. */
bool stream_open(stream *opened, const spool *home, const char *name);

/* Whether its writer may still add to it. Ask before reading, or the last records may be missed. */
bool stream_is_live(const stream *from);

/* Returns false when there is no committed record yet, or, if not `is_live`, none at all. */
bool stream_next(stream *from, bool is_live, record *next);

/* Deletes the segments that have been read, or all of the stream. Call it once they are stored. */
void stream_discard_read(stream *from);
void stream_discard_all(stream *from);

void stream_close(stream *from);

#endif
