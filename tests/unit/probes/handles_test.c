/* The probe's lock-free table of a runtime's objects. */
#include <pthread.h>

#include "probes/base/handles.h"
#include "tests/unit/unit.h"

enum {
    THREADS = 8,
    OBJECTS = 2000,
    PASSES = 20
};

static gb_handles handles;
static char objects[THREADS][OBJECTS];

static void *put_and_take(void *argument)
{
    char *mine = argument;
    bool ok = true;
    for (int pass = 0; pass < PASSES; pass++) {
        for (char *object = mine; object < mine + OBJECTS; object++)
            ok &= gb_handles_put(&handles, object, object + pass);
        for (char *object = mine; object < mine + OBJECTS; object++)
            ok &= gb_handles_take(&handles, object) == object + pass &&
                  gb_handles_get(&handles, object) == NULL;
    }
    return ok ? mine : NULL;
}

TEST(threads_that_share_buckets_each_get_their_own_values)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, put_and_take, objects[i]);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_eq(result, objects[i]);
    }
}
