#include "report/gate/baseline.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "report/base/strings.h"
#include "report/gate/edited_file.h"

enum {
    MAX_DEPTH = 32,
    QUOTED_BYTES = 30
};

#define MAX_COUNT 9007199254740992.0 /* beyond which a JSON number is not exact */

typedef struct reader {
    const char *path;
    const char *text;
    const cJSON *root;
    problem *trouble;
} reader;

static const char *skip_string(const char *quote)
{
    for (quote++; *quote != '\0' && *quote != '"'; quote++)
        quote += quote[0] == '\\' && quote[1] != '\0';
    return *quote != '\0' ? quote + 1 : quote;
}

/* Returns the bracket at which the text gets too deep, or NULL. */
static const char *find_too_deep(const char *text)
{
    for (int depth = 0; *text != '\0'; text = *text == '"' ? skip_string(text) : text + 1) {
        depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
        if (depth > MAX_DEPTH)
            return text;
    }
    return NULL;
}

/* How many values come before `wanted` in the text. */
static size_t count_values_before(const cJSON *root, const cJSON *wanted)
{
    const cJSON *ancestors[MAX_DEPTH + 1], *item = root;
    size_t count = 0, depth = 0;
    for (; item != NULL && item != wanted; count++) {
        if (item->child != NULL) {
            ancestors[depth++] = item;
            item = item->child;
            continue;
        }
        while (item->next == NULL && depth > 0)
            item = ancestors[--depth];
        item = item->next;
    }
    return count;
}

/* cJSON keeps no positions. But every value after the first follows a comma, or a bracket that is
 * not closed at once, so counting those finds it. */
static int line_of(const reader *input, const cJSON *item)
{
    const char *at = input->text + strspn(input->text, " \t\n");
    for (size_t left = count_values_before(input->root, item); left > 0 && *at != '\0';) {
        bool opens = strchr("{[,", *at) != NULL;
        at = *at == '"' ? skip_string(at) : at + 1;
        at += strspn(at, " \t\n");
        left -= opens && *at != '}' && *at != ']';
    }
    return line_number_at(input->text, at);
}

static bool reject(const reader *input, const cJSON *item, const char *name, const char *fault)
{
    return fail(input->trouble,
                "%s:%d: \"%.100s\" %s. Mend it, or write the baseline again with --update.",
                input->path, line_of(input, item), name, fault);
}

/* Returns the object's one member with this name, or NULL having failed. */
static const cJSON *member(const reader *input, const cJSON *object, const char *name)
{
    const cJSON *first =
        cJSON_GetObjectItemCaseSensitive(cJSON_IsObject(object) ? object : NULL, name);
    for (const cJSON *other = first != NULL ? first->next : NULL; other != NULL;
         other = other->next)
        if (equals(other->string, name)) {
            reject(input, other, name, "is given twice");
            return NULL;
        }
    if (first == NULL)
        reject(input, object, name, "is missing");
    return first;
}

static bool read_count(const reader *input, const cJSON *object, const char *name, int64_t *count)
{
    const cJSON *item = member(input, object, name);
    if (item == NULL)
        return false;
    double number = cJSON_IsNumber(item) ? item->valuedouble : -1;
    if (!(number >= 0 && number <= MAX_COUNT) || number != (double)(int64_t)number)
        return reject(input, item, name, "must be a whole number, 0 or more");
    *count = (int64_t)number;
    return true;
}

static bool read_text(const reader *input, const cJSON *object, const char *name, const char **text)
{
    const cJSON *item = member(input, object, name);
    *text = cJSON_GetStringValue(item);
    return item != NULL && (*text != NULL || cJSON_IsNull(item) ||
                            reject(input, item, name, "must be a string or null"));
}

static bool read_unit(const reader *input, const cJSON *object, baseline_unit *budget)
{
    const cJSON *lines =
        read_count(input, object, "size", &budget->size) ? member(input, object, "lines") : NULL;
    if (lines == NULL || !(cJSON_IsArray(lines) || reject(input, lines, "lines", "must be a list")))
        return false;
    for (const cJSON *line = lines->child; line != NULL; line = line->next) {
        frame location = {0};
        int64_t count = 0;
        if (!read_text(input, line, "file", &location.file) ||
            !read_text(input, line, "function", &location.function) ||
            !read_text(input, line, "source", &location.source) ||
            !read_count(input, line, "count", &count))
            return false;
        push(budget->lines, {frame_identity(&location), frame_function_key(&location), count});
    }
    return true;
}

static bool read_root(const reader *input, baseline *budgets)
{
    int64_t version = 0;
    if (!cJSON_IsObject(input->root) || !cJSON_HasObjectItem(input->root, BASELINE_MARK))
        return fail(input->trouble,
                    "%s:1: this is not a graphbloat baseline. Write one with --update.",
                    input->path);
    if (!read_count(input, input->root, BASELINE_MARK, &version))
        return false;
    if (version > BASELINE_VERSION)
        return fail(input->trouble,
                    "%s: the baseline is from a newer version of graphbloat. Upgrade graphbloat.",
                    input->path);
    const cJSON *largest = member(input, input->root, "largest");
    if (largest == NULL)
        return false;
    if (!cJSON_IsObject(largest) || cJSON_GetObjectItemCaseSensitive(largest, "nodes") == NULL)
        return reject(input, largest, "largest", "must be an object that has \"nodes\"");
    for (const cJSON *unit = largest->child; unit != NULL; unit = unit->next)
        if (member(input, largest, unit->string) == NULL ||
            !read_unit(input, unit, push(*budgets, {.unit = checked(strdup(unit->string))})))
            return false;
    return true;
}

static bool parse(const char *path, const char *text, baseline *budgets, problem *trouble)
{
    const char *fault = find_too_deep(text);
    if (fault != NULL)
        return fail(trouble, "%s:%d: the baseline is nested more than %d deep", path,
                    line_number_at(text, fault), MAX_DEPTH);
    if (text[strspn(text, " \t\n")] == '\0')
        return fail(trouble, "%s:1: the baseline is empty. Write it with --update.", path);
    cJSON *root = cJSON_ParseWithOpts(text, &fault, true);
    if (root == NULL && *fault == '\0')
        return fail(trouble, "%s:%d: the baseline is cut short", path, line_number_at(text, fault));
    while (root == NULL && fault > text && isspace((unsigned char)*fault))
        fault--; /* cJSON may point just past it */
    if (root == NULL)
        return fail(trouble,
                    "%s:%d: the baseline is not valid JSON at '%.*s'. Mend it, or write it again "
                    "with --update.",
                    path, line_number_at(text, fault), (int)MIN(strcspn(fault, "\n"), QUOTED_BYTES),
                    fault);
    bool ok = read_root(&(reader){path, text, root, trouble}, budgets);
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
    each (budget, *budgets)
        if (equals(budget->unit, unit))
            return budget;
    return NULL;
}

void baseline_free(baseline *budgets)
{
    each (budget, *budgets) {
        free(budget->unit);
        free(budget->lines.items);
    }
    free(budgets->items);
    *budgets = (baseline){0};
}
