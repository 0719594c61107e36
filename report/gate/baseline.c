#include "report/gate/baseline.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "report/base/strings.h"
#include "report/gate/edited_file.h"

enum {
    QUOTED_BYTES = 30
};

#define MAX_COUNT 9007199254740992.0 /* beyond which a JSON number is not exact */

/* An object of the file, with the keys that lead to it, for messages. */
typedef struct reader {
    const char *path;
    problem *trouble;
    const cJSON *object;
    char keys[160]; /* as in "largest.nodes.lines[3].", or empty for the root */
} reader;

/* Returns a reader of `object`, which lies in `outer` under the key that `format` describes. */
__attribute__((format(printf, 3, 4))) static reader enter(const reader *outer, const cJSON *object,
                                                          const char *format, ...)
{
    reader inner = *outer;
    inner.object = object;
    size_t used = strlen(inner.keys);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(inner.keys + used, sizeof inner.keys - used, format, arguments);
    va_end(arguments);
    return inner;
}

static bool reject(const reader *input, const char *name, const char *fault)
{
    return fail(input->trouble,
                "%s: \"%s%.100s\" %s. Mend it, or write the baseline again with --update.",
                input->path, input->keys, name, fault);
}

/* Returns the object's one member with this name. Fails, and returns NULL, if it has none or two.
 */
static const cJSON *member(const reader *input, const char *name)
{
    const cJSON *object = cJSON_IsObject(input->object) ? input->object : NULL;
    const cJSON *first = cJSON_GetObjectItemCaseSensitive(object, name);
    if (first == NULL) {
        reject(input, name, "is missing");
        return NULL;
    }
    for (const cJSON *other = first->next; other != NULL; other = other->next)
        if (equals(other->string, name)) {
            reject(input, name, "is given twice");
            return NULL;
        }
    return first;
}

static bool read_count(const reader *input, const char *name, int64_t *count)
{
    const cJSON *item = member(input, name);
    if (item == NULL)
        return false;
    double number = cJSON_IsNumber(item) ? item->valuedouble : -1;
    if (!(number >= 0 && number <= MAX_COUNT) || number != (double)(int64_t)number)
        return reject(input, name, "must be a whole number, 0 or more");
    *count = (int64_t)number;
    return true;
}

static bool read_text(const reader *input, const char *name, const char **text)
{
    const cJSON *item = member(input, name);
    *text = cJSON_GetStringValue(item);
    return item != NULL &&
           (*text != NULL || cJSON_IsNull(item) || reject(input, name, "must be a string or null"));
}

static bool read_unit(const reader *unit, baseline_unit *budget)
{
    const cJSON *lines = read_count(unit, "size", &budget->size) ? member(unit, "lines") : NULL;
    if (lines == NULL || !(cJSON_IsArray(lines) || reject(unit, "lines", "must be a list")))
        return false;
    for (const cJSON *item = lines->child; item != NULL; item = item->next) {
        reader line = enter(unit, item, "lines[%zu].", budget->lines.count);
        frame location = {0};
        int64_t count = 0;
        if (!read_text(&line, "file", &location.file) ||
            !read_text(&line, "function", &location.function) ||
            !read_text(&line, "source", &location.source) || !read_count(&line, "count", &count))
            return false;
        push(budget->lines, {frame_identity(&location), frame_function_key(&location), count});
    }
    return true;
}

static bool read_root(const reader *root, baseline *budgets)
{
    int64_t version = 0;
    if (!cJSON_IsObject(root->object) || !cJSON_HasObjectItem(root->object, BASELINE_MARK))
        return fail(root->trouble,
                    "%s:1: this is not a graphbloat baseline. Write one with --update.",
                    root->path);
    if (!read_count(root, BASELINE_MARK, &version))
        return false;
    if (version > BASELINE_VERSION)
        return fail(root->trouble,
                    "%s: the baseline is from a newer version of graphbloat. Upgrade graphbloat.",
                    root->path);
    if (cJSON_GetObjectItemCaseSensitive(root->object, "peak_tensor_bytes") != NULL &&
        !read_count(root, "peak_tensor_bytes", &budgets->peak_tensor_bytes))
        return false;
    reader largest = enter(root, member(root, "largest"), "largest.");
    if (largest.object == NULL)
        return false;
    if (!cJSON_IsObject(largest.object) ||
        cJSON_GetObjectItemCaseSensitive(largest.object, "nodes") == NULL)
        return reject(root, "largest", "must be an object that has \"nodes\"");
    for (const cJSON *item = largest.object->child; item != NULL; item = item->next) {
        reader unit = enter(&largest, item, "%.100s.", item->string);
        if (member(&largest, item->string) == NULL ||
            !read_unit(&unit, push(budgets->units, {.unit = checked(strdup(item->string))})))
            return false;
    }
    return true;
}

/* Fails with the line of `fault`, the point in `text` at which cJSON gave up. */
static bool reject_syntax(const char *path, const char *text, const char *fault, problem *trouble)
{
    if (*fault == '\0')
        return fail(trouble, "%s:%d: the baseline is cut short", path, line_number_at(text, fault));
    while (fault > text && isspace((unsigned char)*fault))
        fault--; /* cJSON may point just past the error */
    bool may_be_too_deep = *fault == '[' || *fault == '{';
    return fail(trouble,
                "%s:%d: the baseline is not valid JSON%s at '%.*s'. Mend it, or write it again "
                "with --update.",
                path, line_number_at(text, fault),
                may_be_too_deep ? ", or is nested too deep," : "",
                (int)MIN(strcspn(fault, "\n"), QUOTED_BYTES), fault);
}

static bool parse(const char *path, const char *text, baseline *budgets, problem *trouble)
{
    if (text[strspn(text, " \t\n")] == '\0')
        return fail(trouble, "%s:1: the baseline is empty. Write it with --update.", path);
    const char *fault;
    cJSON *root = cJSON_ParseWithOpts(text, &fault, true);
    if (root == NULL)
        return reject_syntax(path, text, fault, trouble);
    bool ok = read_root(&(reader){path, trouble, root, ""}, budgets);
    cJSON_Delete(root);
    return ok;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool baseline_read(baseline *budgets, const char *path, problem *trouble)
{
    if (is_missing(path))
        return fail(trouble,
                    "the baseline %s does not exist. Write it with 'graphbloat check --baseline %s "
                    "--update'.",
                    path, path);
    char *text = read_edited_file(path, "baseline", trouble);
    bool ok = text != NULL && parse(path, text, budgets, trouble);
    free(text);
    return ok;
}

bool baseline_is_replaceable(const char *path, problem *trouble)
{
    if (is_missing(path))
        return true;
    char *text = read_edited_file(path, "baseline", trouble);
    bool ok = text != NULL &&
              (text[strspn(text, " \t\n")] == '\0' || contains(text, "\"" BASELINE_MARK "\""));
    free(text);
    return ok || fail(trouble, "will not overwrite %s: it is not a graphbloat baseline", path);
}

const baseline_unit *baseline_find(const baseline *budgets, const char *unit)
{
    each (budget, budgets->units)
        if (equals(budget->unit, unit))
            return budget;
    return NULL;
}

void baseline_free(baseline *budgets)
{
    each (budget, budgets->units) {
        free(budget->unit);
        free(budget->lines.items);
    }
    free(budgets->units.items);
    *budgets = (baseline){0};
}
