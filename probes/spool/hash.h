/* The hash behind the spool's keys. Fast, and not meant to resist an adversary. */
#ifndef GB_SPOOL_HASH_H
#define GB_SPOOL_HASH_H

#include <stdint.h>
#include <string.h>

#define GB_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15) /* 2^64 over the golden ratio */

static inline uint64_t gb_hash(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * GB_HASH_FACTOR;
    return (hash ^ (hash >> 29)) + UINT64_C(0x632be59bd9b4e019);
}

static inline uint64_t gb_hash_text(uint64_t hash, const char *text)
{
    size_t left = strlen(text);
    uint64_t word = 0;
    hash = gb_hash(hash, left);
    for (; left >= sizeof word; left -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = gb_hash(hash, word);
    }
    memcpy(&word, text, left);
    return gb_hash(hash, word);
}

/* gb_hash alone would be the same for (2, 3) as for (4, 5). */
static inline uint64_t gb_hash_pair(uint64_t first, uint64_t second)
{
    return gb_hash(gb_hash(0, first), second);
}

/* Makes a key of a hash: keys are never 0. */
static inline uint64_t gb_key(uint64_t hash)
{
    return hash | UINT64_C(1) << 63;
}

#endif
