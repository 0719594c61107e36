#include "probes/tensorflow/arguments.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "probes/spool/hash.h"

enum {
    COMPARED = 8, /* of the latest traces: enough to outvote a flag that merely alternates */
    SHOWN = 4,
    TEXT_SIZE = 48,
    MOST_PARTS = 2000,
    MOST_DEPTH = 8,
};

typedef struct text {
    char letters[TEXT_SIZE];
    uint64_t omitted; /* a hash of what was cut from a long value */
} text;

/* One part of the arguments, as the TraceType that each trace had for it, the newest first. */
typedef struct part {
    text path;
    py_object *types[COMPARED];
} part;

/* One way in which a part can change. */
typedef struct aspect {
    gb_build_change change;
    const char *code;              /* of the cause */
    text (*read)(py_object *type); /* empty for a type that has no such aspect */
} aspect;

/* The search for the part and aspect that have had the most different states. */
typedef struct search {
    size_t traces;
    size_t parts_left;
    part changed;
    const aspect *how;
    text seen[COMPARED];
    size_t seen_count;
} search;

static bool is_mid_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* What does not fit ends in dots, and never in half a character. */
__attribute__((format(printf, 2, 3))) static void append(text *to, const char *format, ...)
{
    size_t used = strlen(to->letters), room = TEXT_SIZE - used;
    va_list values;
    va_start(values, format);
    int length = vsnprintf(to->letters + used, room, format, values);
    va_end(values);
    if (length < 0 || (size_t)length < room)
        return;
    size_t end = TEXT_SIZE - sizeof "...";
    while (end > 0 && is_mid_character(to->letters[end]))
        end--;
    memcpy(to->letters + end, "...", sizeof "...");
}

static text text_of(const char *letters)
{
    text result = {0};
    append(&result, "%s", letters != NULL ? letters : "");
    return result;
}

/* Listing a dictionary copies it, so of a large one only the length is read. */
static py_object *small_mapping_of(py_object *type)
{
    py_object *mapping = py_get(type, "mapping");
    return py_dict_size(mapping) <= MOST_PARTS ? mapping : NULL;
}

static py_object *components_of(py_object *type)
{
    if (py_is(type, "Dict"))
        return py_values(small_mapping_of(type));
    return py_get(type, py_is(type, "List")         ? "components_tuple.components"
                        : py_is(type, "Tuple")      ? "components"
                        : py_is(type, "NamedTuple") ? "attributes.components"
                                                    : "named_attributes.attributes.components");
}

static py_object *component_names_of(py_object *type)
{
    if (py_is(type, "Dict"))
        return py_keys(small_mapping_of(type));
    return py_get(py_is(type, "Attrs") ? py_get(type, "named_attributes") : type,
                  "attribute_names");
}

/* Long values, such as paths, tend to differ at their ends. */
static text read_value(py_object *type)
{
    const char *whole = py_is(type, "Literal") ? py_repr(py_get(type, "value")) : NULL;
    if (whole == NULL || strlen(whole) < TEXT_SIZE)
        return text_of(whole);
    const char *end = whole + strlen(whole) - (TEXT_SIZE - sizeof "...");
    while (is_mid_character(*end))
        end++;
    text value = {.omitted =
                      gb_hash_text((uint64_t)py_integer(py_get(type, "_value_hash")), whole)};
    append(&value, "...%s", end);
    return value;
}

static text read_shape(py_object *type)
{
    py_object *sizes = py_get(type, "_shape._dims");
    if (!py_is(sizes, "tuple"))
        return text_of(sizes != NULL ? "unknown" : NULL);
    text shape = text_of("(");
    for (size_t i = 0; i < py_count(sizes); i++) {
        const char *size = py_repr(py_at(sizes, i));
        append(&shape, "%s%s", i > 0 ? ", " : "", size != NULL ? size : "?");
    }
    append(&shape, py_count(sizes) == 1 ? ",)" : ")");
    return shape;
}

static text read_dtype(py_object *type)
{
    return text_of(py_text(py_get(type, "_dtype.name")));
}

static text read_length(py_object *type)
{
    text length = {0};
    py_object *components = py_is(type, "Dict") ? NULL : components_of(type);
    if (py_is(type, "Dict"))
        append(&length, "%zu", py_dict_size(py_get(type, "mapping")));
    else if (components != NULL)
        append(&length, "%zu", py_count(components));
    return length;
}

/* A new object may have a dead one's address, and so its hash. A dead object equals nothing. */
static text read_identity(py_object *type)
{
    text identity = {0};
    py_object *weakref = py_is(type, "Weakref") ? py_get(type, "_ref") : NULL;
    if (weakref != NULL && py_referent(weakref) == NULL)
        append(&identity, "%p", (void *)weakref);
    else if (weakref != NULL)
        append(&identity, "%" PRId64, py_integer(py_get(type, "_ref_hash")));
    else if (py_is(type, "Literal") && py_repr(py_get(type, "value")) == NULL)
        append(&identity, "%" PRId64, py_integer(py_get(type, "_value_hash")));
    return identity;
}

static py_object *object_of(py_object *type)
{
    return py_is(type, "Literal") ? py_get(type, "value") : py_referent(py_get(type, "_ref"));
}

static text read_kind(py_object *type)
{
    return text_of(py_type_name(py_is(type, "Literal") ? object_of(type) : type));
}

/* The first wins a tie. */
static const aspect aspects[] = {
    {GB_CHANGE_VALUE, "value-changed", read_value},
    {GB_CHANGE_SHAPE, "shape-changed", read_shape},
    {GB_CHANGE_DTYPE, "dtype-changed", read_dtype},
    {GB_CHANGE_VALUE, "length-changed", read_length},
    {GB_CHANGE_IDENTITY, "new-object", read_identity},
    {GB_CHANGE_OTHER, "type-changed", read_kind},
};

static void compare_aspect(search *best, const part *at, const aspect *how)
{
    text seen[COMPARED];
    size_t count = 0;
    for (size_t i = 0; i < best->traces; i++) {
        seen[count] = how->read(at->types[i]);
        bool is_new = seen[count].letters[0] != '\0';
        if (i == 0 && !is_new)
            return;
        for (size_t j = 0; j < count && is_new; j++)
            is_new = strcmp(seen[j].letters, seen[count].letters) != 0 ||
                     seen[j].omitted != seen[count].omitted;
        count += is_new;
    }
    if (count > 1 && count > best->seen_count) {
        best->changed = *at;
        best->how = how;
        best->seen_count = count;
        memcpy(best->seen, seen, count * sizeof *seen);
    }
}

static bool is_over(const search *best)
{
    return best->parts_left == 0 || best->seen_count == best->traces;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static void search_part(search *best, const part *at, int depth)
{
    best->parts_left--;
    for (size_t i = 0; i < sizeof aspects / sizeof *aspects; i++)
        compare_aspect(best, at, &aspects[i]);
    py_object *components[COMPARED] = {0}, *names = component_names_of(at->types[0]);
    for (size_t i = 0; i < best->traces && depth < MOST_DEPTH; i++)
        components[i] = components_of(at->types[i]);
    for (size_t index = 0; index < py_count(components[0]) && !is_over(best); index++) {
        part inner = {at->path, {0}};
        const char *name = py_repr(py_at(names, index));
        if (name != NULL)
            append(&inner.path, "[%s]", name);
        else
            append(&inner.path, "[%zu]", index);
        for (size_t i = 0; i < best->traces; i++)
            inner.types[i] = py_at(components[i], index);
        search_part(best, &inner, depth + 1);
    }
}

/* `signatures` map the names of parameters to them. */
static void search_parameters(search *best, py_object *const *signatures)
{
    py_object *parameters = py_values(signatures[0]);
    for (size_t index = 0; index < py_count(parameters) && !is_over(best); index++) {
        const char *name = py_text(py_get(py_at(parameters, index), "_name"));
        part whole = {text_of(name), {0}};
        for (size_t i = 0; i < best->traces && name != NULL; i++)
            whole.types[i] = py_get(py_item(signatures[i], name), "_annotation");
        search_part(best, &whole, 0);
    }
}

static size_t unknown_sizes(const text *shape)
{
    size_t count = 0;
    for (const char *at = shape->letters; (at = strstr(at, "None")) != NULL; at++)
        count++;
    return count;
}

/* reduce_retracing, which Keras uses, answers a second shape with a trace that serves them all. */
static bool is_relaxation(const search *best)
{
    return best->how->change == GB_CHANGE_SHAPE &&
           unknown_sizes(&best->seen[0]) > unknown_sizes(&best->seen[1]);
}

/* The last few states, oldest first. Of objects, only the type is worth showing. */
static void write_detail(const search *best, char *detail, size_t size)
{
    if (best->how->change == GB_CHANGE_IDENTITY) {
        snprintf(detail, size, "%s",
                 text_of(py_type_name(object_of(best->changed.types[0]))).letters);
        return;
    }
    size_t used = 0;
    for (size_t i = best->seen_count < SHOWN ? best->seen_count : SHOWN; i-- > 0;)
        used += (size_t)snprintf(detail + used, size - used, "%s%s", best->seen[i].letters,
                                 i > 0 ? " -> " : "");
}

void tf_explain_retrace(py_object *keys, gb_build *build, tf_cause_texts *texts)
{
    _Static_assert(SHOWN * (TEXT_SIZE + sizeof " -> ") <= sizeof texts->detail, "the states fit");
    search best = {.parts_left = MOST_PARTS};
    py_object *signatures[COMPARED] = {0};
    size_t count = py_count(keys);
    py_object *scope = py_get(py_at(py_at(keys, count - 1), 0), "scope_type");
    for (size_t i = count; i-- > 0 && best.traces < COMPARED;)
        if (py_get(py_at(py_at(keys, i), 0), "scope_type") == scope)
            signatures[best.traces++] = py_get(py_at(py_at(keys, i), 1), "_parameters");
    if (best.traces < 2)
        return;
    search_parameters(&best, signatures);
    if (best.how == NULL) {
        build->change = GB_CHANGE_OTHER;
    } else if (!is_relaxation(&best)) {
        snprintf(texts->subject, sizeof texts->subject, "%s", best.changed.path.letters);
        write_detail(&best, texts->detail, sizeof texts->detail);
        build->change = best.how->change;
        build->cause =
            (gb_cause){best.how->code, build->function, "argument", texts->subject, texts->detail};
    }
}
