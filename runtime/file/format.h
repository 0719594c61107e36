/* The saved file. Numbers are 32 bits wide and little-endian, and nothing is aligned.
 *
 *     "miniflow"      8 bytes
 *     version         1
 *     node count
 *     each node, in the order of creation:
 *         op          a string: its length with the final zero, and then its bytes
 *         name        a string, empty if there is none
 *         scope       the position of a node, counted from 1; 0 for none
 *         attributes  17 numbers: an mf_attributes
 *         inputs      their count, and their positions
 *         has data    1 for a constant or an assigned variable, else 0
 *         data        all its elements, if it has
 *     checksum        64 bits: FNV-1a of all the bytes before it
 *
 * A node refers only to earlier ones. The names of ops, and what each makes of its inputs and
 * attributes, are part of the format. A loader builds each node as the public functions do, with
 * all their checks, so it trusts nothing but that the checksum finds accidents.
 */
#ifndef MF_FILE_FORMAT_H
#define MF_FILE_FORMAT_H

#include "runtime/core/op.h"

#define MF_FILE_MAGIC "miniflow"
#define MF_CHECKSUM_START UINT64_C(0xcbf29ce484222325)

enum {
    MF_FILE_MAGIC_SIZE = sizeof MF_FILE_MAGIC - 1,
    MF_FILE_VERSION = 1
};

_Static_assert(sizeof(mf_attributes) == 17 * sizeof(uint32_t), "this needs a new file version");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are saved as they lie");

static inline uint64_t mf_checksum(uint64_t sum, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return sum;
}

#endif
