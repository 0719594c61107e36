#include "probes/pytorch/profile/module_names.h"

#include <stdlib.h>

#include "probes/base/index.h"
#include "probes/recorder/defined_keys.h"
#include "probes/recorder/log.h"
#include "probes/spool/hash.h"

enum {
    MOST_NAMES = 1 << 16
};

static word_index names;

static const char *append(char **cursor, const char *text)
{
    char *copy = *cursor;
    *cursor = stpcpy(copy, text) + 1;
    return copy;
}

const module_name *module_name_intern(const module_name *parent, const char *model,
                                      const char *path, const char *class)
{
    uint64_t key =
        gb_key(gb_hash_text(gb_hash_text(gb_hash_text(GB_RECORD_MODULE, model), path), class));
    module_name *name = index_get(&names, key);
    if (name != NULL || names.count == MOST_NAMES)
        return name;
    name = malloc(sizeof *name + strlen(model) + strlen(path) + strlen(class) + 3);
    if (name == NULL || !index_put(&names, key, name)) {
        free(name);
        return NULL;
    }
    char *texts = (char *)(name + 1);
    *name = (module_name){.key = key, .position = names.count, .parent = parent};
    name->model = append(&texts, model);
    name->path = append(&texts, path);
    name->class = append(&texts, class);
    return name;
}

/* Its ancestors are defined too, since a container such as ModuleList is never called. */
uint64_t module_name_define(const module_name *name)
{
    for (const module_name *one = name; one != NULL && !gb_is_defined(one->key);
         one = one->parent) {
        gb_module_record record = {one->key, one->position};
        if (GB_LOG(GB_RECORD_MODULE, GB_BODY(record), gb_text(one->model), gb_text(one->path),
                   gb_text(one->class)))
            gb_mark_defined(one->key);
    }
    return name != NULL ? name->key : 0;
}
