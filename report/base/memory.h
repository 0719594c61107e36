/* Allocation, growing arrays and pools for the command. Running out of memory ends the process with
 * a message, and is the one error that is not returned. That is safe, because the job is another
 * process and the spool keeps what was not yet stored. */
#ifndef REPORT_BASE_MEMORY_H
#define REPORT_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns `pointer`, the result of an allocation. Ends the process if it is NULL. */
void *checked(void *pointer) __attribute__((returns_nonnull));

/* Returns zeroed memory, to be freed with free. */
void *allocate(size_t size) __attribute__((returns_nonnull));

/* A growing array. Zero-initialised, it is empty. Free its `items`. */
#define ARRAY(type)   \
    struct {          \
        type *items;  \
        size_t count; \
    }

/* Adds an element, and returns a pointer to it that is good until the next push. */
#define push(array, ...)                                                              \
    __extension__({                                                                   \
        __typeof__(*(array).items) pushed = __VA_ARGS__;                              \
        (array).items = array_make_room((array).items, (array).count, sizeof pushed); \
        (array).items[(array).count] = pushed;                                        \
        &(array).items[(array).count++];                                              \
    })

/* Not __auto_type: for a const array, GCC 10 would make the pointer itself const. */
#define each(element, array)                                  \
    for (__typeof__(*(array).items) *element = (array).items; \
         (array).count > 0 && element < (array).items + (array).count; element++)

#define sort(array, compare)                                                                 \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare) \
                       : (void)0)

/* For qsort: -1, 0 or 1 as `left` is less than, equal to or greater than `right`. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* For sorting an array of int64_t. */
int order_integers(const void *left, const void *right);

void *array_make_room(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Allocations that are freed together. Zero-initialised, it is empty. */
typedef ARRAY(void *) pool;

/* Takes over `pointer`, which may be NULL, and returns it. */
void *pool_adopt(pool *owner, void *pointer);

/* Returns a copy of `text` that the pool owns, or NULL for NULL. */
const char *pool_copy(pool *owner, const char *text);

const char *pool_format(pool *owner, const char *format, ...) __attribute__((format(printf, 2, 3)));

void pool_free(pool *owner);

#endif
