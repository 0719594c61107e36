#include "probes/holders/edges.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "probes/cpython/objects.h"
#include "probes/holders/variables.h"

enum {
    MOST_ITEMS_READ = 200 * 1000,
    MOST_STEPS = 16,
    LONGEST_STEP = 64,
    MEMBER_OBJECT = 6, /* T_OBJECT and T_OBJECT_EX */
    MEMBER_SLOT = 16,
    CELL_CONTENTS = 16,
};

/* PyMemberDef. */
typedef struct member {
    const char *name;
    int type;
    ssize_t offset;
    int flags;
    const char *documentation;
} member;

/* An edge, and how a path spells it. */
typedef struct step {
    edge place;
    char text[LONGEST_STEP];
} step;

static py_object *object_at(const walk *tree, uint32_t entry)
{
    return tree->entries.items[entry].object;
}

static uint32_t parent_of(const walk *tree, uint32_t entry)
{
    return tree->entries.items[entry].parent;
}

static py_object *key_of(py_object *dict, const py_object *wanted)
{
    py_object *key, *value;
    ssize_t at = 0;
    while (dict != NULL && at < MOST_ITEMS_READ && py.PyDict_Next(dict, &at, &key, &value))
        if (value == wanted)
            return key;
    return NULL;
}

static py_object *attributes_of(py_object *object)
{
    return py_keep(py.PyObject_GenericGetDict(object, NULL));
}

bool is_namespace(const walk *tree, uint32_t entry)
{
    const walk_entry *own = &tree->entries.items[entry];
    if (!py_has_flag(own->object, PY_DICT))
        return false;
    return own->parent == 0 ? tree->roots.items[own->root].slot == ROOT_GLOBALS
                            : attributes_of(object_at(tree, own->parent)) == own->object;
}

/* An nn.Module's children and buffers are written as its attributes, and net.0 as net[0]. */
static bool is_module_table(const char *name)
{
    return name != NULL && (strcmp(name, "_modules") == 0 || strcmp(name, "_buffers") == 0);
}

static bool find_key(step *found, py_object *dict, py_object *child, bool as_attribute)
{
    py_object *key = key_of(dict, child);
    if (key == NULL)
        return false;
    const char *name = as_attribute && py_is(key, "str") ? py_text(key) : NULL;
    const char *literal = name == NULL ? py_repr(key) : NULL;
    if (py_is(key, "str") || py_is(key, "int"))
        found->place = (edge){EDGE_KEY, dict, key, 0};
    if (name == NULL)
        snprintf(found->text, LONGEST_STEP, "[%.60s]", literal != NULL ? literal : "...");
    else if (!is_module_table(name))
        snprintf(found->text, LONGEST_STEP, isdigit((unsigned char)name[0]) ? "[%.60s]" : ".%.60s",
                 name);
    return true;
}

static bool find_index(step *found, py_object *sequence, const py_object *child)
{
    bool is_list = py_has_flag(sequence, PY_LIST);
    for (ssize_t i = 0; i < py_length(sequence) && i < MOST_ITEMS_READ; i++) {
        if ((is_list ? py.PyList_GetItem : py.PyTuple_GetItem)(sequence, i) != child)
            continue;
        if (is_list)
            found->place = (edge){EDGE_INDEX, sequence, NULL, (size_t)i};
        snprintf(found->text, LONGEST_STEP, "[%zd]", i);
        return true;
    }
    return false;
}

static bool find_member(step *found, py_object *owner, const py_object *child)
{
    for (py_object *type = py_type_of(owner); type != NULL; type = py_word(type, PY_TYPE_BASE))
        for (const member *one = py_word(type, PY_TYPE_MEMBERS); one != NULL && one->name != NULL;
             one++) {
            edge place = {EDGE_WORD, owner, NULL, (size_t)one->offset};
            if ((one->type != MEMBER_OBJECT && one->type != MEMBER_SLOT) ||
                edge_value(&place) != child)
                continue;
            found->place = place;
            if (strcmp(one->name, "__closure__") != 0)
                snprintf(found->text, LONGEST_STEP, ".%.60s", one->name);
            return true;
        }
    return false;
}

/* The cell is in the closure of `function`. */
static bool find_closed_over(step *found, py_object *function, const py_object *cell)
{
    py_object *names = py_get(py_code(function), "co_freevars");
    for (size_t i = 0; i < py_count(names); i++)
        if (py_at(py_get(function, "__closure__"), i) == cell) {
            snprintf(found->text, LONGEST_STEP, ".<locals>.%.50s", py_text(py_at(names, i)));
            return true;
        }
    return false;
}

static bool is_attribute_table(const walk *tree, uint32_t entry)
{
    uint32_t owner = parent_of(tree, entry);
    if (is_namespace(tree, entry) || owner == 0)
        return is_namespace(tree, entry);
    py_object *outer = object_at(tree, owner);
    py_object *dict = py_has_flag(outer, PY_DICT) ? outer : attributes_of(outer);
    return is_module_table(py_text(key_of(dict, object_at(tree, entry))));
}

static step step_from_root(const walk *tree, const walk_entry *entry)
{
    const walk_root *root = &tree->roots.items[entry->root];
    step found = {.place = {.owner = entry->object}};
    const char *name = "";
    if (root->slot >= 0) {
        found.place = (edge){EDGE_VARIABLE, root->frame, NULL, (size_t)root->slot};
        name = variable_name(root->frame, (size_t)root->slot);
    } else if (root->slot == ROOT_MODULE_OR_CLASS) {
        name = py_is_class(entry->object) ? py_word(entry->object, PY_TYPE_NAME)
                                          : py_text(py_get(entry->object, "__name__"));
    }
    snprintf(found.text, LONGEST_STEP, "%s", name != NULL ? name : "?");
    return found;
}

static step step_to(const walk *tree, uint32_t entry)
{
    uint32_t parent = parent_of(tree, entry);
    if (parent == 0)
        return step_from_root(tree, &tree->entries.items[entry]);
    py_object *owner = object_at(tree, parent), *child = object_at(tree, entry);
    step found = {.place = {.owner = child}};
    if (py_is(owner, "cell"))
        return (step){.place = {EDGE_WORD, owner, NULL, CELL_CONTENTS}};
    if (is_namespace(tree, entry) ||
        find_closed_over(&found, object_at(tree, parent_of(tree, parent)), child) ||
        (py_has_flag(owner, PY_DICT) &&
         find_key(&found, owner, child, is_attribute_table(tree, parent))) ||
        (py_has_flag(owner, PY_LIST | PY_TUPLE) && find_index(&found, owner, child)) ||
        find_member(&found, owner, child) || find_key(&found, attributes_of(owner), child, true))
        return found;
    if (py_is(owner, "function") && py.PyFunction_GetDefaults(owner) == child)
        snprintf(found.text, LONGEST_STEP, ".__defaults__");
    else
        snprintf(found.text, LONGEST_STEP, py_length(owner) >= 0 ? "[...]" : ".<%.50s>",
                 py_type_name(child));
    return found;
}

edge edge_to(const walk *tree, uint32_t entry)
{
    return step_to(tree, entry).place;
}

py_object *edge_value(const edge *place)
{
    switch (place->kind) {
    case EDGE_KEY:
        return py.PyDict_GetItem(place->owner, place->key);
    case EDGE_INDEX:
        return (ssize_t)place->at < py_length(place->owner)
                   ? py.PyList_GetItem(place->owner, (ssize_t)place->at)
                   : NULL;
    case EDGE_WORD:
        return py_word(place->owner, place->at / sizeof(void *));
    case EDGE_VARIABLE:
        return variable_value(place->owner, place->at);
    default:
        return place->owner;
    }
}

static void append(char path[LONGEST_PATH], const char *text)
{
    size_t length = strlen(path);
    snprintf(path + length, LONGEST_PATH - length, "%s", text + (length == 0 && text[0] == '.'));
}

bool write_path(const walk *tree, uint32_t entry, char path[LONGEST_PATH])
{
    uint32_t last[MOST_STEPS], first[2] = {0};
    size_t count = 0, skipped = 0;
    path[0] = '\0';
    if (tree->roots.items[tree->entries.items[entry].root].slot == ROOT_NAMELESS)
        return false;
    for (; entry != 0 && count < MOST_STEPS; entry = parent_of(tree, entry))
        last[count++] = entry;
    for (; entry != 0; entry = parent_of(tree, entry), skipped++) {
        first[1] = first[0];
        first[0] = entry;
    }
    for (size_t i = 0; i < 2 && first[i] != 0; i++)
        append(path, step_to(tree, first[i]).text);
    append(path, skipped > 2 ? "..." : "");
    while (count > 0)
        append(path, step_to(tree, last[--count]).text);
    return true;
}
