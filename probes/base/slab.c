#include "probes/base/slab.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "probes/base/guest.h"

enum {
    SLAB_SIZE = 64 << 10
};

struct spare_entry {
    struct spare_entry *next;
};

void slab_give_back(slab_cache *to, void *entry)
{
    struct spare_entry *spare = entry;
    spare->next = to->spare;
    to->spare = spare;
}

GB_COLD static void add_slab(slab_cache *to, size_t size)
{
    GB_KEEP_ERRNO;
    char *slab = mmap(NULL, SLAB_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = slab != MAP_FAILED ? SLAB_SIZE / size : 0; i-- > 0;)
        slab_give_back(to, slab + i * size);
}

void *slab_take(slab_cache *from, size_t size)
{
    if (from->spare == NULL)
        add_slab(from, size);
    if (from->spare == NULL)
        return NULL;
    struct spare_entry *taken = from->spare;
    from->spare = taken->next;
    /* For so few bytes, GCC's memset would be a string instruction, which is slow to start. */
#pragma GCC unroll 32
    for (size_t i = 0; i < size; i += sizeof(uint64_t))
        memset((char *)taken + i, 0, sizeof(uint64_t));
    return taken;
}
