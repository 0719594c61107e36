#include "probes/cpython/objects.h"

#include <stdlib.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/base/strings.h"

static GB_THREAD_LOCAL py_scope *innermost;

bool py_scope_open(py_scope *scope)
{
    if (py_thread_state() == NULL)
        return false;
    *scope = (py_scope){.is_open = true, .gil = py.PyGILState_Ensure(), .outer = innermost};
    py.PyErr_Fetch(&scope->error[0], &scope->error[1], &scope->error[2]);
    innermost = scope;
    return true;
}

void py_scope_close(py_scope *scope)
{
    if (!scope->is_open)
        return;
    scope->is_open = false;
    innermost = scope->outer;
    while (scope->count > 0)
        py.Py_DecRef(scope->kept[--scope->count]);
    free(scope->kept);
    py.PyErr_Restore(scope->error[0], scope->error[1], scope->error[2]);
    py.PyGILState_Release(scope->gil);
}

static bool make_room(py_scope *scope)
{
    if (scope->count < scope->capacity)
        return true;
    size_t capacity = 2 * scope->capacity + 64;
    py_object **larger = realloc(scope->kept, capacity * sizeof(py_object *));
    if (larger == NULL)
        return false;
    scope->kept = larger;
    scope->capacity = capacity;
    return true;
}

py_object *py_keep(py_object *object)
{
    if (object != NULL && make_room(innermost))
        return innermost->kept[innermost->count++] = object;
    py.Py_DecRef(object);
    py.PyErr_Clear();
    return NULL;
}

static py_object *keep_borrowed(py_object *object)
{
    py.Py_IncRef(object);
    return py_keep(object);
}

py_object *py_get(py_object *object, const char *path)
{
    while (object != NULL && *path != '\0') {
        size_t length = strcspn(path, ".");
        py_object *name = py_keep(py.PyUnicode_FromStringAndSize(path, (ssize_t)length));
        object = name != NULL ? py_keep(py.PyObject_GenericGetAttr(object, name)) : NULL;
        path += length + (path[length] == '.');
    }
    return object;
}

py_object *py_module(const char *name)
{
    return py_item(py.PySys_GetObject("modules"), name);
}

py_object *py_item(py_object *mapping, const char *key)
{
    return mapping != NULL ? py_keep(py.PyMapping_GetItemString(mapping, key)) : NULL;
}

py_object *py_keys(py_object *mapping)
{
    return mapping != NULL ? py_keep(py.PyDict_Keys(mapping)) : NULL;
}

/* An OrderedDict is read as the dict that it is, since its own methods would hash its keys. */
py_object *py_values(py_object *mapping)
{
    if (py_is(mapping, "mappingproxy"))
        return py_keep(py.PyMapping_Values(mapping));
    return mapping != NULL ? py_keep(py.PyDict_Values(mapping)) : NULL;
}

size_t py_count(py_object *sequence)
{
    if (sequence == NULL)
        return 0;
    ssize_t count = py_is(sequence, "list") ? py.PyList_Size(sequence) : py.PyTuple_Size(sequence);
    py.PyErr_Clear();
    return count > 0 ? (size_t)count : 0;
}

py_object *py_at(py_object *sequence, size_t index)
{
    if (index >= py_count(sequence))
        return NULL;
    return keep_borrowed(py_is(sequence, "list") ? py.PyList_GetItem(sequence, (ssize_t)index)
                                                 : py.PyTuple_GetItem(sequence, (ssize_t)index));
}

/* After its header, a type has a size and then its name. */
const char *py_type_name(py_object *object)
{
    return object != NULL ? ((const char **)py_type_of(object))[py_header_words() + 1] : NULL;
}

bool py_is(py_object *object, const char *type_name)
{
    return object != NULL && strcmp(py_type_name(object), type_name) == 0;
}

const char *py_text(py_object *object)
{
    if (py_is(object, "str"))
        object = py_keep(py.PyUnicode_EncodeFSDefault(object));
    return py_is(object, "bytes") ? py.PyBytes_AsString(object) : NULL;
}

size_t py_dict_size(py_object *dict)
{
    ssize_t size = dict != NULL ? py.PyDict_Size(dict) : 0;
    py.PyErr_Clear();
    return size > 0 ? (size_t)size : 0;
}

static py_object *end_of(py_object *text)
{
    const ssize_t kept = 1024;
    ssize_t length = py.PySequence_Size(text);
    return length > kept ? py_keep(py.PySequence_GetSlice(text, length - kept, length)) : text;
}

const char *py_repr(py_object *object)
{
    static const char *const plain[] = {"int", "float", "bool", "str", "bytes", "NoneType", NULL};
    if (py_is(object, "str") || py_is(object, "bytes"))
        object = end_of(object);
    for (const char *const *type = plain; *type != NULL; type++)
        if (py_is(object, *type))
            return py_text(py_keep(py.PyObject_Repr(object)));
    return NULL;
}

int64_t py_integer(py_object *object)
{
    int64_t value = py_is(object, "int") ? py.PyLong_AsLongLong(object) : 0;
    py.PyErr_Clear();
    return value;
}

py_object *py_new_weakref(py_object *object)
{
    py_object *weakref = object != NULL ? py.PyWeakref_NewRef(object, NULL) : NULL;
    py.PyErr_Clear();
    return weakref;
}

py_object *py_referent(py_object *weakref)
{
    if (!py_is(weakref, "weakref.ReferenceType") && !py_is(weakref, "weakref"))
        return NULL;
    py_object *referent = py_keep(py.PyObject_CallObject(weakref, NULL));
    return py_is(referent, "NoneType") ? NULL : referent;
}

/* Reading __code__ would call the job's audit hooks. */
py_object *py_code(py_object *function)
{
    return py_is(function, "function") ? keep_borrowed(py.PyFunction_GetCode(function)) : NULL;
}

py_object *py_closed_over(py_object *function, const char *name)
{
    py_object *names = py_get(py_code(function), "co_freevars");
    for (size_t i = 0; i < py_count(names); i++) {
        const char *text = py_text(py_at(names, i));
        if (text != NULL && strcmp(text, name) == 0)
            return py_get(py_at(py_get(function, "__closure__"), i), "cell_contents");
    }
    return NULL;
}

py_object *py_top_frame(void)
{
    return keep_borrowed(py.PyEval_GetFrame());
}

py_object *py_outer_frame(py_object *frame)
{
    return frame != NULL ? py_keep(py_frame_back(frame)) : NULL;
}

static const char *code_text(py_object *frame, const char *attribute)
{
    py_object *code = frame != NULL ? py_keep(py_frame_code(frame)) : NULL;
    const char *text = py_text(py_get(code, attribute));
    return text != NULL ? text : "";
}

const char *py_frame_file(py_object *frame)
{
    return code_text(frame, "co_filename");
}

const char *py_frame_function(py_object *frame)
{
    return code_text(frame, "co_name");
}

size_t py_count_import_frames(void)
{
    size_t count = 0;
    for (py_object *frame = py_top_frame(); frame != NULL; frame = py_outer_frame(frame))
        count += starts_with(py_frame_file(frame), "<frozen importlib");
    return count;
}

py_object *py_local(py_object *frame, const char *name)
{
    return py_item(py_get(frame, "f_locals"), name);
}
