/* The probe's reader of protocol buffers. */
#include "probes/tensorflow/protobuf.h"
#include "tests/unit/unit.h"

/* Field 1 is the varint 300, 2 is "loss", 5 is 32 bits, and 20 is 64. */
static const uint8_t message[] = {0x08, 0xac, 0x02, 0x12, 4, 'l', 'o', 's', 's', 0x2d, 1, 2,
                                  3,    4,    0xa1, 0x01, 1, 2,   3,   4,   5,   6,    7, 8};
static const struct {
    uint64_t number;
    size_t size, end;
} fields[] = {{1, 2, 3}, {2, 4, 9}, {5, 4, 14}, {20, 8, 24}};

TEST(every_prefix_of_a_message_gives_just_its_whole_fields)
{
    for (size_t size = 1; size <= sizeof message; size++) {
        uint8_t *exact = memcpy(allocate(size), message, size);
        pb_bytes rest = {exact, size};
        pb_field field;
        for (size_t i = 0; i < COUNT_OF(fields) && fields[i].end <= size; i++) {
            ck_assert(pb_next_field(&rest, &field));
            ck_assert_uint_eq(field.number, fields[i].number);
            ck_assert_uint_eq(field.value.size, fields[i].size);
        }
        ck_assert(!pb_next_field(&rest, &field));
        free(exact);
    }
}
