/* What the probe keeps about Python code objects, without keeping them alive.
 *
 * A fast stack key is made of the addresses of code objects, and Python reuses an address once its
 * object is freed. So the key also has a salt for each address, which changes when a tracked object
 * there is freed. Remember nothing under a key until its code objects are tracked. */
#ifndef GB_STACKS_PYTHON_CODE_H
#define GB_STACKS_PYTHON_CODE_H

#include <stdatomic.h>

#include "probes/cpython/api.h"

enum {
    GB_CODE_SALTS = 8192,   /* addresses may share one: their sites are then defined again */
    GB_SMALLEST_CODE = 128, /* bytes */
};

extern _Atomic uint64_t gb_code_salts[GB_CODE_SALTS] __attribute__((visibility("hidden")));

static inline _Atomic uint64_t *gb_code_salt(const py_object *code)
{
    return &gb_code_salts[(uintptr_t)code / GB_SMALLEST_CODE % GB_CODE_SALTS];
}

/* Differs from that of any tracked object that had this address before. Needs no GIL. */
static inline uint64_t gb_code_identity(const py_object *code)
{
    return (uintptr_t)code ^ atomic_load_explicit(gb_code_salt(code), memory_order_relaxed);
}

/* It is freed with its code object. */
typedef struct gb_code_info {
    const py_object *code;
    uint64_t source; /* the key of its text in the spool, or 0 */
    int *lines;      /* by instruction, for long code only */
    size_t instructions;
    uint64_t last_place; /* at which it was last in a stack, and that frame's key */
    uint64_t last_frame;
} gb_code_info;

/* The rest need the GIL, and Python 3.11 or later. This returns false if Python cannot do it. */
bool gb_code_tracking_start(void);

/* Returns NULL if `code` cannot be tracked. */
gb_code_info *gb_code_track(py_object *code);

/* PyFrame_GetLineNumber, but in constant time if `info`, that of the frame's code, is not NULL. */
int gb_frame_line(py_object *frame, gb_code_info *info);

#endif
