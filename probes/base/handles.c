/* Entries are never freed, only reused, so a reader cannot be left holding a dead one. */
#include "probes/base/handles.h"

#include <stdlib.h>

#include "probes/spool/hash.h"

typedef struct gb_handle {
    const void *_Atomic object; /* NULL when the entry is free */
    void *_Atomic value;
    struct gb_handle *next;
} gb_handle;

static gb_handle *_Atomic *bucket_of(gb_handles *handles, const void *object)
{
    return &handles->buckets[gb_hash(0, (uintptr_t)object) % GB_HANDLE_BUCKETS];
}

static gb_handle *find(gb_handles *handles, const void *object)
{
    gb_handle *entry = object != NULL ? *bucket_of(handles, object) : NULL;
    while (entry != NULL && entry->object != object)
        entry = entry->next;
    return entry;
}

static gb_handle *claim(gb_handle *_Atomic *bucket, const void *object)
{
    for (gb_handle *entry = *bucket; entry != NULL; entry = entry->next) {
        const void *nothing = NULL;
        if (atomic_compare_exchange_strong(&entry->object, &nothing, object))
            return entry;
    }
    gb_handle *entry = malloc(sizeof *entry);
    if (entry == NULL)
        return NULL;
    *entry = (gb_handle){object, NULL, *bucket};
    while (!atomic_compare_exchange_weak(bucket, &entry->next, entry))
        continue;
    return entry;
}

bool gb_handles_put(gb_handles *handles, const void *object, void *value)
{
    gb_handle *entry = find(handles, object);
    if (entry == NULL)
        entry = claim(bucket_of(handles, object), object);
    if (entry != NULL)
        entry->value = value;
    return entry != NULL;
}

void *gb_handles_get(gb_handles *handles, const void *object)
{
    gb_handle *entry = find(handles, object);
    return entry != NULL ? entry->value : NULL;
}

void *gb_handles_take(gb_handles *handles, const void *object)
{
    gb_handle *entry = find(handles, object);
    if (entry == NULL)
        return NULL;
    void *value = atomic_exchange(&entry->value, NULL);
    entry->object = NULL;
    return value;
}

void gb_handles_visit(gb_handles *handles, void (*visit)(void *value))
{
    for (size_t i = 0; i < GB_HANDLE_BUCKETS; i++)
        for (gb_handle *entry = handles->buckets[i]; entry != NULL; entry = entry->next)
            if (entry->value != NULL)
                visit(entry->value);
}
