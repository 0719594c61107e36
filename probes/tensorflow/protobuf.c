#include "probes/tensorflow/protobuf.h"

enum wire_type {
    VARINT = 0,
    FIXED_64 = 1,
    DELIMITED = 2,
    FIXED_32 = 5
};

static bool take_varint(pb_bytes *bytes, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; bytes->size > 0 && shift < 64; shift += 7) {
        uint8_t byte = *bytes->data++;
        bytes->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Finds the size of the value that comes next, and takes its length prefix if it has one. */
static bool take_size(pb_bytes *message, uint64_t type, uint64_t *size)
{
    pb_bytes rest = *message;
    switch (type) {
    case VARINT:
        if (!take_varint(&rest, size))
            return false;
        *size = message->size - rest.size;
        return true;
    case FIXED_64:
    case FIXED_32:
        *size = type == FIXED_64 ? 8 : 4;
        return true;
    case DELIMITED:
        return take_varint(message, size);
    default:
        return false;
    }
}

bool pb_next_field(pb_bytes *message, pb_field *field)
{
    uint64_t tag, size;
    if (!take_varint(message, &tag) || !take_size(message, tag & 7, &size) || size > message->size)
        return false;
    *field = (pb_field){tag >> 3, {message->data, size}};
    message->data += size;
    message->size -= size;
    return true;
}
