/* A capture's births, one by one and in order, however they are stored.
 *
 * The first ones are a row each. Later, a row of `births` may sum many that have the same graph,
 * site, op and cause, and the table `birth_packs` has what tells them apart. Its `data` is a list
 * of entries, one for each birth since packing began. An entry is a packed_birth's fields in order,
 * each less that of the entry before it in the pack, as a zigzag varint of Protocol Buffers.
 * Nothing is lost by it. Part of the capture's format. */
#ifndef REPORT_STORE_BIRTHS_H
#define REPORT_STORE_BIRTHS_H

#include "report/base/intern.h"
#include "report/store/store.h"

typedef union packed_birth {
    struct {
        int64_t row; /* of `births`. The first entry for a row comes before that for the next. */
        int64_t thread;
        int64_t runs_before;
        int64_t time_ns;
        int64_t count;
        int64_t bytes;
        int64_t position;
        int64_t target;
    };
    uint64_t fields[8];
} packed_birth;

enum {
    MOST_ENTRY_BYTES = 8 * 10
};

/* Writes an entry at `end`, and returns the new end. `before` is all zeros for a pack's first. */
unsigned char *birth_pack(unsigned char *end, const packed_birth *born, const packed_birth *before);

/* What births must have in common to share a row. An unknown id is 0. */
typedef struct birth_kind {
    int64_t graph;
    int64_t site;
    const char *op; /* equal texts have the same address */
    const char *cause;
} birth_kind;

typedef struct birth {
    birth_kind kind;
    packed_birth is;
} birth;

/* The values for a row of `births`, without its id. */
#define BIRTH_VALUES(kind, is)                                                                    \
    INTEGER((kind).graph), nonzero((kind).site), INTEGER((is).thread), INTEGER((is).runs_before), \
        INTEGER((is).time_ns), TEXT((kind).op), INTEGER((is).count), INTEGER((is).bytes),         \
        INTEGER((is).position), nonzero((is).target), TEXT((kind).cause)

typedef struct birth_reader {
    pool *strings;
    string_table texts;
    rows singles;
    rows packs;
    const unsigned char *next, *end; /* in the current pack */
    packed_birth entry;
    bool has_entry;
    int64_t last_row;
    TABLE(birth_kind) kinds; /* of the rows that entries have named */
} birth_reader;

/* Starts reading a capture's births. `strings` owns the texts that they point to. */
birth_reader births_open(store *capture, pool *strings);

/* Returns false, having closed the reader, after the last birth. */
bool births_next(birth_reader *reader, birth *next);

/* Until the store is closed, makes `births` a table with a row for each birth. It is a temporary
 * one, and the file stays as it is. A query needs this only if it asks when or at what position
 * nodes were born: sums of `count` and `bytes` are right without, and other units are not summed.
 */
void births_unpack(store *capture);

#endif
