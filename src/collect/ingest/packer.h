/* Stores births: the capture's first BIRTHS_KEPT_WHOLE as a row each, and the rest in the packs
 * that report/store/births.h describes. Like the tally, it only adds to what is stored. */
#ifndef SRC_COLLECT_INGEST_PACKER_H
#define SRC_COLLECT_INGEST_PACKER_H

#include "report/store/births.h"

enum {
    BIRTHS_KEPT_WHOLE = 100 * 1000
};

typedef struct packer {
    store *capture;
    int64_t kept_whole; /* packing begins after the row with this id */
    int64_t last_row;
    TABLE(struct birth_sum) sums;
    unsigned char *pack;
    size_t size;
    packed_birth last; /* in the pack */
} packer;

void packer_init(packer *births, store *capture);

/* Adds a birth, and sets its `row`. */
void packer_add(packer *births, birth *born);

/* Stores all that has been added. Call it before each commit. */
void packer_save(packer *births);

void packer_free(packer *births);

#endif
