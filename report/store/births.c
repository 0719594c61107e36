#include "report/store/births.h"

#include <string.h>

enum {
    MORE = 0x80, /* a varint goes on after a byte that has this bit */
    BIRTH_COLUMNS = 11,
};

unsigned char *birth_pack(unsigned char *end, const packed_birth *born, const packed_birth *before)
{
    for (size_t i = 0; i < COUNT_OF(born->fields); i++) {
        uint64_t step = born->fields[i] - before->fields[i];
        for (step = step << 1 ^ -(step >> 63); step >= MORE; step >>= 7)
            *end++ = (unsigned char)(step | MORE);
        *end++ = (unsigned char)step;
    }
    return end;
}

static uint64_t read_step(birth_reader *reader)
{
    uint64_t step = 0;
    for (int shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        step |= (uint64_t)(*reader->next & (MORE - 1)) << shift;
        if (*reader->next++ < MORE)
            break;
    }
    return step >> 1 ^ -(step & 1);
}

static bool read_entry(birth_reader *reader)
{
    while (reader->next == reader->end) {
        if (!rows_next(&reader->packs))
            return false;
        size_t size;
        reader->next = row_blob(&reader->packs, "data", &size);
        reader->end = size > 0 ? reader->next + size : reader->next;
        reader->entry = (packed_birth){0};
    }
    for (size_t i = 0; i < COUNT_OF(reader->entry.fields); i++)
        reader->entry.fields[i] += read_step(reader);
    return true;
}

static bool read_row(birth_reader *reader, birth *next)
{
    rows *row = &reader->singles;
    if (!rows_next(row))
        return false;
    next->is.row = reader->last_row = row_integer(row, "id");
    next->kind.graph = row_integer(row, "graph");
    next->kind.site = row_integer(row, "site");
    next->is.thread = row_integer(row, "thread");
    next->is.runs_before = row_integer(row, "runs_before");
    next->is.time_ns = row_integer(row, "time_ns");
    const char *op = row_text(row, "op");
    next->kind.op = intern(&reader->texts, reader->strings, op != NULL ? op : "");
    next->is.count = row_integer(row, "count");
    next->is.bytes = row_integer(row, "bytes");
    next->is.position = row_integer(row, "position");
    next->is.target = row_integer(row, "target");
    next->kind.cause = intern(&reader->texts, reader->strings, row_text(row, "cause"));
    return true;
}

birth_reader births_open(store *capture, pool *strings)
{
    return (birth_reader){
        .strings = strings,
        .singles = store_query(capture, "births"),
        .packs = store_query(capture, "birth_packs"),
    };
}

bool births_next(birth_reader *reader, birth *next)
{
    for (;;) {
        reader->has_entry = reader->has_entry || read_entry(reader);
        if (!reader->has_entry || reader->entry.row > reader->last_row) {
            if (!read_row(reader, next))
                break;
            if (!reader->has_entry || reader->entry.row > reader->last_row)
                return true;
            table_get(reader->kinds, reader->last_row, next->kind);
        }
        reader->has_entry = false;
        const birth_kind *kind = table_find(reader->kinds, reader->entry.row);
        if (kind != NULL) { /* else the capture is damaged, as its digest will show */
            *next = (birth){*kind, reader->entry};
            return true;
        }
    }
    rows_close(&reader->packs);
    table_free(reader->texts);
    table_free(reader->kinds);
    return false;
}

void births_unpack(store *capture)
{
    if (!store_do(capture, "needs_unpacking"))
        return;
    store_do(capture, "make_unpacked_births");
    pool strings = {0};
    value waiting[ROWS_AT_ONCE][BIRTH_COLUMNS];
    size_t count = 0;
    birth_reader reader = births_open(capture, &strings);
    for (birth next; births_next(&reader, &next);) {
        const value row[BIRTH_COLUMNS] = {BIRTH_VALUES(next.kind, next.is)};
        memcpy(waiting[count++], row, sizeof row);
        if (count == ROWS_AT_ONCE)
            store_add_rows(capture, "add_unpacked_birth", waiting[0], count);
        count %= ROWS_AT_ONCE;
    }
    store_add_rows(capture, "add_unpacked_birth", waiting[0], count);
    pool_free(&strings);
}
