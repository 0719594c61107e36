/* The fuzz targets. Each takes any bytes at all, and aborts if the product breaks a promise.
 * `make fuzz` gives them to libFuzzer, and the unit tests replay tests/fuzz/cases/. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "report/base/memory.h"
#include "report/base/paths.h"

/* Returns 0, as libFuzzer asks. */
typedef int fuzz_target(const uint8_t *data, size_t size);

fuzz_target fuzz_source, fuzz_spool, fuzz_capture;

/* What the last two share. */

typedef struct input {
    const uint8_t *at;
    const uint8_t *end;
} input;

/* An input that has run out gives zeros. */
uint8_t take_byte(input *from);

/* Most bytes stand for small numbers, so that keys and ids often match, and the rest for edges. */
uint64_t take_number(input *from);

/* A word that the product gives a meaning to, or one that it must escape. */
const char *take_text(input *from);

/* The capture's name, in a folder that is removed at exit. */
path_name scratch_capture(void);

/* Judges a capture and, unless it is refused, writes it in every format. */
void judge_and_render(const char *path);

#endif
