/* Entries are never freed, only reused, so a reader cannot be left holding a dead one. */
#include "probes/tensorflow/handles.h"

#include <stdlib.h>

#include "probes/spool/hash.h"

typedef struct tf_handle {
    const void *_Atomic object; /* NULL when the entry is free */
    void *_Atomic value;
    struct tf_handle *next;
} tf_handle;

static tf_handle *_Atomic *bucket_of(tf_handles *handles, const void *object)
{
    return &handles->buckets[gb_hash(0, (uintptr_t)object) % TF_HANDLE_BUCKETS];
}

static tf_handle *find(tf_handles *handles, const void *object)
{
    tf_handle *entry = object != NULL ? *bucket_of(handles, object) : NULL;
    while (entry != NULL && entry->object != object)
        entry = entry->next;
    return entry;
}

static tf_handle *claim(tf_handle *_Atomic *bucket, const void *object)
{
    for (tf_handle *entry = *bucket; entry != NULL; entry = entry->next) {
        const void *nothing = NULL;
        if (atomic_compare_exchange_strong(&entry->object, &nothing, object))
            return entry;
    }
    tf_handle *entry = malloc(sizeof *entry);
    if (entry == NULL)
        return NULL;
    *entry = (tf_handle){object, NULL, *bucket};
    while (!atomic_compare_exchange_weak(bucket, &entry->next, entry))
        continue;
    return entry;
}

bool tf_handles_put(tf_handles *handles, const void *object, void *value)
{
    tf_handle *entry = find(handles, object);
    if (entry == NULL)
        entry = claim(bucket_of(handles, object), object);
    if (entry != NULL)
        entry->value = value;
    return entry != NULL;
}

void *tf_handles_get(tf_handles *handles, const void *object)
{
    tf_handle *entry = find(handles, object);
    return entry != NULL ? entry->value : NULL;
}

void *tf_handles_take(tf_handles *handles, const void *object)
{
    tf_handle *entry = find(handles, object);
    if (entry == NULL)
        return NULL;
    void *value = atomic_exchange(&entry->value, NULL);
    entry->object = NULL;
    return value;
}

void tf_handles_visit(tf_handles *handles, void (*visit)(void *value))
{
    for (size_t i = 0; i < TF_HANDLE_BUCKETS; i++)
        for (tf_handle *entry = handles->buckets[i]; entry != NULL; entry = entry->next)
            if (entry->value != NULL)
                visit(entry->value);
}
