/* A hash table with chains. Two things keep a new address from touching old memory. The addresses
 * of one 64 kB region have neighbouring buckets. And a bucket's top 16 bits, which no pointer to an
 * entry uses, are a Bloom filter of its chain. */
#include "probes/base/address_index.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/spool/hash.h"

enum {
    FIRST_BUCKETS = 256,
    GROWTH_FACTOR = 4,
    REGION_BITS = 16,
    BUCKET_BITS = 7, /* addresses that are closer than 128 bytes may share a bucket */
    POINTER_BITS = 48,
};

static const uintptr_t POINTER_MASK = (UINT64_C(1) << POINTER_BITS) - 1;

static uint64_t hash_of_region(const void *address)
{
    return ((uintptr_t)address >> REGION_BITS) * GB_HASH_FACTOR;
}

static uintptr_t *bucket_of(const address_index *index, const void *address)
{
    size_t number = (hash_of_region(address) >> 32) + ((uintptr_t)address >> BUCKET_BITS);
    return &index->buckets[number & (index->bucket_count - 1)];
}

static uintptr_t filter_bit(const void *address)
{
    return UINT64_C(1) << POINTER_BITS << (hash_of_region(address) >> 60);
}

static address_link *first_in(uintptr_t bucket)
{
    return (address_link *)(bucket & POINTER_MASK);
}

void *address_index_get(const address_index *index, const void *address)
{
    if (gb_unlikely(index->buckets == NULL))
        return NULL;
    uintptr_t bucket = *bucket_of(index, address);
    address_link *link = bucket & filter_bit(address) ? first_in(bucket) : NULL;
    while (link != NULL && gb_unlikely(link->address != address))
        link = link->next;
    return link;
}

/* The filter keeps the bits of entries that have gone until the chain is empty. */
void *address_index_take(address_index *index, const void *address)
{
    if (gb_unlikely(index->buckets == NULL))
        return NULL;
    uintptr_t *bucket = bucket_of(index, address);
    address_link *link = first_in(*bucket), *before = NULL;
    for (; link != NULL && gb_unlikely(link->address != address); link = link->next)
        before = link;
    if (gb_unlikely(link == NULL))
        return NULL;
    if (gb_unlikely(before != NULL))
        before->next = link->next;
    else
        *bucket =
            gb_unlikely(link->next != NULL) ? (*bucket & ~POINTER_MASK) | (uintptr_t)link->next : 0;
    index->count--;
    return link;
}

static void insert(address_index *index, address_link *link)
{
    uintptr_t *bucket = bucket_of(index, link->address);
    link->next = first_in(*bucket);
    *bucket = (*bucket & ~POINTER_MASK) | filter_bit(link->address) | (uintptr_t)link;
}

GB_COLD static bool grow(address_index *index)
{
    GB_KEEP_ERRNO;
    address_index larger = {
        .bucket_count =
            index->bucket_count > 0 ? GROWTH_FACTOR * index->bucket_count : FIRST_BUCKETS,
        .count = index->count,
    };
    larger.buckets = calloc(larger.bucket_count, sizeof *larger.buckets);
    if (larger.buckets == NULL)
        return false;
    for (size_t i = 0; i < index->bucket_count; i++)
        for (address_link *link = first_in(index->buckets[i]), *next; link != NULL; link = next) {
            next = link->next;
            insert(&larger, link);
        }
    free(index->buckets);
    *index = larger;
    return true;
}

bool address_index_add(address_index *index, void *entry, const void *address)
{
    if (index->count == index->bucket_count && !grow(index))
        return false;
    address_link *link = entry;
    link->address = address;
    insert(index, link);
    index->count++;
    return true;
}

void address_index_clear(address_index *index, void (*drop)(void *entry))
{
    for (size_t i = 0; i < index->bucket_count; i++)
        for (address_link *link = first_in(index->buckets[i]), *next; link != NULL; link = next) {
            next = link->next;
            drop(link);
        }
    free(index->buckets);
    *index = (address_index){0};
}
