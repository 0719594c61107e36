#include "probes/pytorch/profile/models.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "probes/base/guest.h"
#include "probes/base/index.h"
#include "probes/cpython/objects.h"
#include "probes/pytorch/profile/module_calls.h"
#include "probes/pytorch/profile/module_frames.h"
#include "probes/pytorch/profile/parameters.h"

enum {
    MOST_MODELS = 256, /* alive at once. Further ones are named, and never walked again. */
    MOST_OF_A_CLASS = 8,
    LONGEST_PATH = 1024,

    /* Models change: they are moved to a device, or get a new head. So they are walked again
     * whenever their calls have doubled, and at least once in this many calls for each object. */
    CALLS_PER_OBJECT = 64,
};

typedef struct model {
    py_object *reference; /* weak */
    const module_name *name;
    bool has_parameters;
} model;

typedef struct walk {
    const char *model;
    bool is_first; /* and so takes modules over from other models */
    bool met_parameters;
    word_index met;
    char path[LONGEST_PATH];
} walk;

static storage_reader *storage_of;
static word_index names; /* by module */
static model models[MOST_MODELS];
static size_t model_count;
static uint64_t calls, next_walk, objects, misses;
static bool is_walking; /* an allocation may run a finalizer, which may let go of the GIL */

void models_open(storage_reader *read_storage)
{
    storage_of = read_storage;
}

static const module_name *name_of(const py_object *module)
{
    return index_get(&names, (uintptr_t)module);
}

/* The callback of a weak reference that nothing else owns. */
static py_object *forget_module(py_object *address, py_object *arguments, py_object *keywords)
{
    (void)keywords;
    index_take(&names, py.PyLong_AsUnsignedLongLongMask(address));
    py.Py_DecRef(py.PyTuple_GetItem(arguments, 0));
    return py_none();
}

static bool watch_death(py_object *module)
{
    static const py_method method = {"forget_module", forget_module, PY_ANY_ARGUMENTS, NULL};
    py_object *callback = py_keep(py_closure(&method, py.Py_BuildValue("n", (ssize_t)module)));
    bool is_watched = callback != NULL && py.PyWeakref_NewRef(module, callback) != NULL;
    py.PyErr_Clear();
    return is_watched;
}

static void drop_model(size_t index)
{
    py.Py_DecRef(models[index].reference);
    models[index] = models[--model_count];
}

/* A model that turns up inside another is a model no longer. */
static void take_over(const module_name *former)
{
    for (size_t i = model_count; former != NULL && former->path[0] == '\0' && i-- > 0;)
        if (models[i].name == former)
            drop_model(i);
}

static void add_parameters(walk *state, py_object *module)
{
    py_object *parameters = py_values(py_get(module, "_parameters"));
    for (size_t i = 0; i < py_count(parameters); i++, objects++) {
        py_object *parameter = py_at(parameters, i);
        uint64_t bytes;
        const void *storage = storage_of(parameter, &bytes);
        if (storage != NULL)
            parameters_add(storage, bytes);
        state->met_parameters |= storage != NULL;
    }
}

/* As in named_modules(), a module that is in several places has the first. */
/* NOLINTNEXTLINE(misc-no-recursion): LONGEST_PATH bounds it */
static void visit(walk *state, py_object *module, const module_name *parent, size_t length)
{
    const module_name *former = name_of(module);
    if (!is_module(module) || index_get(&state->met, (uintptr_t)module) != NULL ||
        !index_put(&state->met, (uintptr_t)module, module) ||
        (former != NULL && !state->is_first && strcmp(former->model, state->model) != 0))
        return;
    objects++;
    module_calls_watch(py_type_of(module));
    add_parameters(state, module);
    const module_name *name =
        module_name_intern(parent, state->model, state->path, py_type_name(module));
    if (state->is_first)
        take_over(former);
    if (name != NULL && (former != NULL || watch_death(module)))
        index_put(&names, (uintptr_t)module, (void *)name);

    py_object *children = py_get(module, "_modules");
    py_object *keys = py_keys(children), *values = py_values(children);
    for (size_t i = 0; i < py_count(keys); i++) {
        const char *key = py_text(py_at(keys, i));
        size_t added = (size_t)snprintf(state->path + length, LONGEST_PATH - length, "%s%s",
                                        length > 0 ? "." : "", key != NULL ? key : "?");
        if (added > 0 && length + added < LONGEST_PATH)
            visit(state, py_at(values, i), name, length + added);
    }
}

/* Returns whether the model has parameters. */
static bool walk_model(py_object *root, const char *name, bool is_first)
{
    walk state = {.model = name, .is_first = is_first};
    visit(&state, root, NULL, 0);
    free(state.met.slots);
    return state.met_parameters;
}

static void walk_all(void)
{
    parameters_clear();
    objects = 0;
    for (size_t i = 0; i < model_count; i++)
        walk_model(py_referent(models[i].reference), models[i].name->model, false);
    next_walk = calls + MIN(calls, CALLS_PER_OBJECT * (objects + 1));
}

static void drop_dead_models(void)
{
    for (size_t i = model_count; i-- > 0;)
        if (py_referent(models[i].reference) == NULL) {
            next_walk = models[i].has_parameters ? 0 : next_walk;
            drop_model(i);
        }
}

static bool is_taken(const char *name)
{
    for (size_t i = 0; i < model_count; i++)
        if (strcmp(models[i].name->model, name) == 0)
            return true;
    return false;
}

static void add_model(py_object *root)
{
    char name[256];
    drop_dead_models();
    snprintf(name, sizeof name, "%s", py_type_name(root));
    for (int number = 2; number <= MOST_OF_A_CLASS && is_taken(name); number++)
        snprintf(name, sizeof name, "%s #%d", py_type_name(root), number);
    model added = {.has_parameters = walk_model(root, name, true)};
    added.name = name_of(root);
    if (added.name != NULL && model_count < MOST_MODELS &&
        (added.reference = py_new_weakref(root)) != NULL)
        models[model_count++] = added;
}

/* A module that is made for one call, or kept in a plain list, is missed every time. */
static void note_miss(void)
{
    misses++;
    next_walk = (misses & (misses - 1)) == 0 ? 0 : next_walk;
}

/* A method other than forward, such as Lightning's training_step, makes its `self` the model. */
static void find_model_of(py_object *module)
{
    py_object *owner = modules_on_stack().outermost;
    owner = owner != NULL ? owner : module;
    if (name_of(owner) == NULL)
        add_model(owner);
    else
        note_miss();
}

/* `unnamed` may be NULL. */
GB_COLD static void update(py_object *unnamed)
{
    PY_SCOPE(scope);
    if (is_walking || !py_scope_open(&scope))
        return;
    is_walking = true;
    if (unnamed != NULL)
        find_model_of(unnamed);
    if (calls >= next_walk)
        walk_all();
    is_walking = false;
}

const module_name *name_called_module(py_object *module, bool is_outermost)
{
    const module_name *name = name_of(module);
    calls += is_outermost;
    if (name == NULL && !is_outermost)
        note_miss();
    if (calls < next_walk && (name != NULL || !is_outermost))
        return name;
    update(name == NULL && is_outermost ? module : NULL);
    return name_of(module);
}

const module_name *name_module_on_stack(void)
{
    PY_SCOPE(scope);
    py_object *module = py_scope_open(&scope) ? modules_on_stack().innermost_called : NULL;
    if (module == NULL)
        return NULL;
    module_calls_watch(py_type_of(module));
    return name_called_module(module, true);
}
