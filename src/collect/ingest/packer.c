#include "src/collect/ingest/packer.h"

enum {
    PACK_BYTES = 64 * 1024,
    MOST_SUMS = 1 << 17, /* in memory; then they are stored, and new rows are begun */
};

/* The births of one kind that its row does not count yet. */
typedef struct birth_sum {
    int64_t row; /* 0 if such births are not summed */
    uint64_t count;
    uint64_t bytes;
} birth_sum;

static void add_row(packer *births, birth *born)
{
    born->is.row = births->last_row =
        store_do(births->capture, "add_birth", BIRTH_VALUES(born->kind, born->is));
}

static void store_pack(packer *births)
{
    if (births->size > 0)
        store_do(births->capture, "add_birth_pack", BLOB(births->pack, births->size));
    births->size = 0;
    births->last = (packed_birth){0};
}

static uint64_t key_of(const birth_kind *kind)
{
    uint64_t key = key_text(key_pair((uint64_t)kind->graph, (uint64_t)kind->site), kind->op);
    return kind->cause != NULL ? key_text(key, kind->cause) : key;
}

static void add_to_sum(packer *births, birth *born)
{
    uint64_t key = key_of(&born->kind);
    birth_sum *sum = table_find(births->sums, key);
    if (sum != NULL && sum->row != 0) {
        born->is.row = sum->row;
        sum->count += (uint64_t)born->is.count;
        sum->bytes += (uint64_t)born->is.bytes;
        return;
    }
    add_row(births, born);
    table_get(births->sums, key,
              {.row = store_do(births->capture, "counts_nodes", INTEGER(born->kind.graph))
                          ? born->is.row
                          : 0});
}

void packer_add(packer *births, birth *born)
{
    if (births->last_row < births->kept_whole) {
        add_row(births, born);
        return;
    }
    add_to_sum(births, born);
    unsigned char *end = birth_pack(births->pack + births->size, &born->is, &births->last);
    births->size = (size_t)(end - births->pack);
    births->last = born->is;
    if (births->size > PACK_BYTES - MOST_ENTRY_BYTES)
        store_pack(births);
    if (births->sums.count >= MOST_SUMS)
        packer_save(births);
}

void packer_save(packer *births)
{
    store_pack(births);
    each (sum, births->sums) {
        if (sum->count != 0 || sum->bytes != 0)
            store_do(births->capture, "add_to_birth", INTEGER(sum->row), INTEGER(sum->count),
                     INTEGER(sum->bytes));
        sum->count = sum->bytes = 0;
    }
    if (births->sums.count >= MOST_SUMS)
        table_clear(births->sums);
}

void packer_init(packer *births, store *capture)
{
    *births = (packer){
        .capture = capture,
        .kept_whole = BIRTHS_KEPT_WHOLE,
        .last_row = store_do(capture, "last_birth"),
        .pack = allocate(PACK_BYTES),
    };
}

void packer_free(packer *births)
{
    table_free(births->sums);
    free(births->pack);
}
