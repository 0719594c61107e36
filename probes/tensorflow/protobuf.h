/* Steps through the fields of a serialized protocol buffer, without knowing its schema. */
#ifndef GB_TENSORFLOW_PROTOBUF_H
#define GB_TENSORFLOW_PROTOBUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct pb_bytes {
    const uint8_t *data;
    size_t size;
} pb_bytes;

typedef struct pb_field {
    uint64_t number;
    pb_bytes value; /* as encoded, less any length prefix */
} pb_field;

/* Takes the first field off `message`. Returns false at its end, or where it is malformed. */
bool pb_next_field(pb_bytes *message, pb_field *field);

#endif
