#include "probes/python/calls.h"

#include "probes/base/guest.h"
#include "probes/cpython/objects.h"
#include "probes/python/arrays.h"
#include "probes/python/isolated_call.h"
#include "probes/python/runtimes.h"
#include "probes/recorder/block.h"
#include "probes/recorder/job.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"

static uint64_t integer_at(py_object *tuple, ssize_t index)
{
    return py.PyLong_AsUnsignedLongLongMask(py.PyTuple_GetItem(tuple, index));
}

static py_object *call_timed(py_object *state, py_object *arguments, py_object *keywords)
{
    if (!gb_is_recording())
        return py.PyObject_Call(py.PyTuple_GetItem(state, 2), arguments, keywords);
    uint64_t begin_ns = gb_now_ns();
    py_object *result = py.PyObject_Call(py.PyTuple_GetItem(state, 2), arguments, keywords);
    gb_record_call(&gb_hosted_runtimes[integer_at(state, 0)].builder, integer_at(state, 1),
                   begin_ns, gb_now_ns(), 0);
    return result;
}

py_object *gb_host_timed(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    static const py_method method = {"timed", call_timed, PY_ANY_ARGUMENTS, NULL};
    unsigned long long runtime, number;
    py_object *real;
    if (!py.PyArg_ParseTuple(arguments, "KKO", &runtime, &number, &real))
        return NULL;
    py.Py_IncRef(arguments);
    return py_closure(&method, arguments);
}

/* Where the runtime's functions are objects of a C type, the type's call slot is replaced. That
 * reaches every instance, however it was made, and leaves each as it is. */

enum {
    MAX_TYPES = 8,
    REMEMBERED_FUNCTIONS = 4096,
    CALL_SLOT = 50, /* Py_tp_call */
    HAS_VECTORCALL = 1 << 11,
};

/* The start of PyTypeObject in builds with a GIL. It is checked against the public API. */
typedef struct type_layout {
    void *before_call[16];
    py_function *call;
    void *before_flags[4];
    unsigned long flags;
} type_layout;

/* PyWrapperDescrObject: a type's `__call__`, which has its own copy of the slot. */
typedef struct method_layout {
    void *before_call[6];
    py_function *call;
} method_layout;

typedef struct watched_type {
    py_object *type;
    py_function *real_call;
    unsigned long real_flags;
    gb_builder *builder;
    py_object *find_build;
    py_object *placeholder; /* the type of what a call returns when it is only being traced */
} watched_type;

typedef struct remembered_function {
    py_object *reference; /* weak */
    uint64_t number;
} remembered_function;

/* The GIL guards these. `functions` is a cache, in which a newcomer takes the place of another. */
static watched_type types[MAX_TYPES];
static size_t type_count;
static remembered_function functions[REMEMBERED_FUNCTIONS];

static GB_THREAD_LOCAL struct {
    bool is_in_call;
    uint64_t built_ns; /* when the call's last build ended, or 0 */
} this_thread;

static bool is_about(const remembered_function *known, py_object *function)
{
    if (known->reference == NULL)
        return false;
    py_object *target = py.PyObject_CallFunctionObjArgs(known->reference, NULL);
    py.PyErr_Clear();
    py.Py_DecRef(target);
    return target == function;
}

static uint64_t build_that_ran(const watched_type *watched, py_object *function,
                               py_object *arguments, py_object *keywords, uint64_t build_ns)
{
    remembered_function *known = &functions[gb_hash(0, (uintptr_t)function) % REMEMBERED_FUNCTIONS];
    if (build_ns == 0 && is_about(known, function))
        return known->number;
    py_object *call = py.Py_BuildValue("OOOK", function, arguments,
                                       keywords != NULL ? keywords : py._Py_NoneStruct, build_ns);
    py_object *answer = gb_call_isolated(watched->find_build, call, NULL);
    uint64_t number = answer != NULL ? py.PyLong_AsUnsignedLongLongMask(answer) : 0;
    py.Py_DecRef(answer);
    py_object *reference = py.PyWeakref_NewRef(function, NULL);
    py.PyErr_Clear();
    py.Py_DecRef(known->reference);
    *known = (remembered_function){reference, number};
    return number;
}

/* Only instances of the watched types and their subtypes have our call slot. */
static const watched_type *watched_type_of(py_object *function)
{
    size_t i = 0;
    while (i + 1 < type_count && !py.PyType_IsSubtype(py_type_of(function), types[i].type))
        i++;
    return &types[i];
}

static py_object *call_watched(py_object *function, py_object *arguments, py_object *keywords)
{
    const watched_type *watched = watched_type_of(function);
    if (this_thread.is_in_call)
        return watched->real_call(function, arguments, keywords);

    this_thread.is_in_call = true;
    this_thread.built_ns = 0;
    uint64_t begin_ns = gb_now_ns();
    py_object *result = watched->real_call(function, arguments, keywords);
    uint64_t build_ns = this_thread.built_ns != 0 ? this_thread.built_ns - begin_ns : 0;
    if (build_ns != 0 || (result != NULL && py_type_of(result) != watched->placeholder)) {
        uint64_t end_ns = gb_now_ns(); /* now, since finding the build may search the heap */
        py_object *type, *exception, *traceback;
        py.PyErr_Fetch(&type, &exception, &traceback);
        uint64_t number = build_that_ran(watched, function, arguments, keywords, build_ns);
        gb_record_call(watched->builder, number, begin_ns, end_ns, build_ns);
        arrays_count_call();
        py.PyErr_Restore(type, exception, traceback);
    }
    this_thread.is_in_call = false;
    return result;
}

static bool has_known_layout(py_object *type)
{
    const type_layout *layout = (const void *)type;
    void *call = py.PyType_GetSlot(type, CALL_SLOT);
    py.PyErr_Clear();
    return call != NULL && call == (void *)layout->call &&
           py.PyType_GetFlags(type) == layout->flags;
}

/* Vectorcall would go round the slot. */
static void set_call(const watched_type *watched, py_function *call)
{
    type_layout *type = (void *)watched->type;
    py_function *before = type->call;
    type->call = call;
    type->flags &= ~(unsigned long)HAS_VECTORCALL;
    type->flags |= call == watched->real_call ? watched->real_flags & HAS_VECTORCALL : 0;
    py_object *method = py.PyObject_GetAttrString(watched->type, "__call__");
    py.PyErr_Clear();
    method_layout *layout = (void *)method;
    if (py_is(method, "wrapper_descriptor") && layout->call == before)
        layout->call = call;
    py.Py_DecRef(method);
}

static void begin_block(void)
{
    for (size_t i = 0; i < type_count; i++)
        set_call(&types[i], call_watched);
}

static void end_block(void)
{
    for (size_t i = 0; i < type_count && !gb_job_exists(); i++)
        set_call(&types[i], types[i].real_call);
}

GB_BLOCK_LISTENER(.begin = begin_block, .end = end_block);

py_object *gb_host_watch_calls(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)keywords;
    unsigned long long runtime;
    watched_type new;
    if (!py.PyArg_ParseTuple(arguments, "KOOO", &runtime, &new.type, &new.find_build,
                             &new.placeholder))
        return NULL;
    if (type_count == MAX_TYPES || !has_known_layout(new.type))
        return py.Py_BuildValue("i", false);
    py.Py_IncRef(arguments);
    type_layout *layout = (void *)new.type;
    new.builder = &gb_hosted_runtimes[runtime].builder;
    new.real_call = layout->call;
    new.real_flags = layout->flags;
    types[type_count++] = new;
    set_call(&new, call_watched);
    return py.Py_BuildValue("i", true);
}

py_object *gb_host_note_build(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self;
    (void)arguments;
    (void)keywords;
    this_thread.built_ns = gb_now_ns();
    return py.Py_BuildValue("i", this_thread.is_in_call);
}
